/* Passing quantised weights to a kernel. */
#include "engines/tile/quantised.h"

#include "tile/quantised.h"

void pass_quantised(launch *kernel, const quantised *weights) {
  quantised_sizes sizes = {weights->columns, weights->depth, 0};
  define_number(kernel, "WEIGHT_BITS", weights->bits);
  if (weights->bits == 4) {
    define_number(kernel, "PACK_WORDS", pack_depth(weights) / 32);
    sizes.group_bits = bits_of_power(weights->group);
  }
  pass_tensor(kernel, &weights->values);
  pass_tensor(kernel, weights->bits ? &weights->scales : NULL);
  PASS(kernel, sizes);
}

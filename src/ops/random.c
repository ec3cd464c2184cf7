/* Random fills. An element depends on the seed, the call's stream and its row-major number alone.
 */
#include "dispatch/operator.h"
#include "engines/map.h"

OPERATOR(bernoulli_, "aten.bernoulli_.float", REALS, (SELF, self), (FLOAT, p, FLOAT(0.5)),
         (IGNORED, generator, NONE)) {
  REQUIRE(p >= 0 && p <= 1, "p is %g, but must be from 0 to 1", p);
  uint64_t seed = 0, stream = 0;
  call_random_stream(call, &seed, &stream);
  clops_tensor numbering = layout_contiguous(CLOPS_I64, shape_of(self));
  map job = {.expression = "random_word(random_word(b, c), a) >> 2 < d",
             .dtype = CLOPS_I64,
             .inputs = {clops_tensor_value(&numbering), clops_int((int64_t)seed),
                        clops_int((int64_t)stream), clops_int((int64_t)(p * 0x1p62))},
             .counters = INPUT_A};
  return map_run(call, &job, self);
}

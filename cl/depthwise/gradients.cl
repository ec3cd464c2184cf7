/* Where the sums of a channel go: one for each tap, and if SUMS_BIAS one more for the bias. */
#include "common/dtypes.cl"
#include "depthwise/tiling.h"

typedef struct gradients {
  global T *weight, *bias;
  depthwise_strides strides;
  index_t bias_stride;
} gradients;

#define GRADIENT_PARAMETERS                                                                        \
  OUTPUT(T, grad_weight), depthwise_strides grad_weight_strides, OUTPUT(T, grad_bias),             \
      long grad_bias_stride
#define GRADIENTS                                                                                  \
  ((gradients){grad_weight + grad_weight_offset, grad_bias + grad_bias_offset,                     \
               grad_weight_strides, grad_bias_stride})

INLINE void write_sum(gradients to, index_t channel, int number, int taps, int taps_x, float sum) {
  index_t place = channel * (index_t)to.strides.channel +
                  number / taps_x * (index_t)to.strides.row +
                  number % taps_x * (index_t)to.strides.column;
  if (number < taps)
    WRITE(T, to.weight + place, sum);
  else
    WRITE(T, to.bias + channel * to.bias_stride, sum);
}

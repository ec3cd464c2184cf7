/*
 * Summing a group's share of one tap's gradient again, product by product. Strips also multiply the
 * zeros that stand for elements beyond their edges. That is harmless, unless a zero meets a value
 * that is not finite. So a sum that is NaN comes here, and stays NaN only if it should.
 */
#include "depthwise/share.cl"

/* The two operands of the weight's gradient, in global memory. */
typedef struct correlated {
  global const T *source, *factor;
  depthwise_strides source_strides, factor_strides;
} correlated;

#define CORRELATED                                                                                 \
  ((correlated){source + source_offset, factor + factor_offset, source_strides, factor_strides})

INLINE float read_element(global const T *tensor, depthwise_strides strides, int image, int channel,
                          int y, int x) {
  return READ(T, tensor + (image * (index_t)strides.image + channel * (index_t)strides.channel +
                           y * (index_t)strides.row + x * (index_t)strides.column));
}

/* The output that a tap joins to an input, along an axis of `outputs`, or else -1. */
INLINE int output_of(int input, int tap, int padding, int stride, int outputs) {
  int start = input + padding - tap;
  return start >= 0 && start % stride == 0 && start / stride < outputs ? start / stride : -1;
}

INLINE float recount_tap(depthwise_tiling tiling, tile of, correlated from, int plane, int tap) {
  int channel = of.channel + plane, input_channel = divide(channel, tiling.multiplier);
  float total = 0;
  NO_UNROLL
  for (int member = 0; member < (int)tiling.members.value; member++) {
    strip own = strip_of(tiling, of, plane, member);
    float sum = 0;
    NO_UNROLL
    for (int i = 0; i < own.rows * COLUMNS; i++) {
      int y = own.top + i / COLUMNS, x = own.left + i % COLUMNS;
      int row = output_of(y, tap / TAPS_X, PADDING_Y, STRIDE_Y, tiling.source_height);
      int column = output_of(x, tap % TAPS_X, PADDING_X, STRIDE_X, tiling.source_width);
      if (x >= tiling.width || row < 0 || column < 0)
        continue;
      NO_UNROLL
      for (int image = of.set; image < tiling.images; image += tiling.sets)
        sum += read_element(from.factor, from.factor_strides, image, input_channel, y, x) *
               read_element(from.source, from.source_strides, image, channel, row, column);
    }
    total += sum;
    if (isnan(total))
      break;
  }
  return total;
}

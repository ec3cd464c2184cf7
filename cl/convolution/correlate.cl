/*
 * Partial sums of the weight gradient, as a row-major [weight's shape, splits]. A work-item takes
 * TAPS taps of one row in the filters of CHANNELS output channels, and every `splits`th place of
 * the output, so that neighbours read neighbouring places.
 */
#include "common/dtypes.cl"
#include "common/walk.cl"
#include "convolution/geometry.h"

INLINE bool lies_in(index_t place, convolution_axis along) {
  return place >= 0 && place < (index_t)along.input;
}

/* `row` is a row of the input, in which the first tap lies at `x`. */
INLINE void add_products(VALUE(T) sums[CHANNELS][TAPS], global const T *output,
                         const index_t *channels, global const T *row, index_t x,
                         convolution_axis along, index_t stride) {
  VALUE(T) gradients[CHANNELS];
  UNROLL
  for (int j = 0; j < CHANNELS; j++)
    gradients[j] = READ(T, output + channels[j]);
  UNROLL
  for (int t = 0; t < TAPS; t++, x += (index_t)along.dilation) {
    VALUE(T) value = READ(T, row + (lies_in(x, along) ? x : 0) * stride);
    UNROLL
    for (int j = 0; j < CHANNELS; j++)
      sums[j][t] += lies_in(x, along) ? gradients[j] * value : 0;
  }
}

KERNEL convolution_correlate(convolution_geometry shape, correlate_plan plan, INPUT(T, input),
                             convolution_strides input_strides, INPUT(T, output),
                             convolution_strides output_strides, OUTPUT(VALUE(T), partials)) {
  index_t number = GROUP_ID * GROUP + LOCAL_ID;
  if (number >= (index_t)plan.items)
    return;
  OPEN(input);
  OPEN(output);
  OPEN(partials);

  /* Neighbouring work-items follow the output's memory. */
  index_t group = plan.channels_last ? take_digit(&number, plan.blocks) : 0;
  index_t split = take_digit(&number, plan.splits), splits = plan.splits.value;
  index_t taps[CONVOLUTION_AXES];
  taps[2] = take_digit(&number, plan.runs) * TAPS;
  index_t filter_row = take_digit(&number, plan.filter_rows);
  taps[1] = filter_row % (index_t)shape.axes[1].taps;
  taps[0] = filter_row / (index_t)shape.axes[1].taps;
  index_t inputs = shape.input_channels, channel = take_digit(&number, plan.input_channels);
  if (!plan.channels_last)
    group = number;
  index_t first = take_digit(&group, plan.blocks_in_group) * CHANNELS;
  input += (group * inputs + channel) * (index_t)input_strides.channel;

  /* Spare channels repeat the last. Neither they nor spare taps are stored. */
  index_t outputs = shape.output_channels, channels[CHANNELS];
  UNROLL
  for (int j = 0; j < CHANNELS; j++)
    channels[j] = (group * outputs + min(first + j, outputs - 1)) * (index_t)output_strides.channel;

  VALUE(T) sums[CHANNELS][TAPS] = {{0}};
  for (index_t place = split; place < (index_t)plan.places; place += splits) {
    index_t image = place, offset = 0, at[CONVOLUTION_AXES];
    UNROLL
    for (int a = CONVOLUTION_AXES - 1; a >= 0; a--) {
      index_t digit = take_digit(&image, plan.outputs[a]);
      offset += digit * (index_t)output_strides.along[a];
      at[a] = digit * (index_t)shape.axes[a].stride - (index_t)shape.axes[a].padding +
              taps[a] * (index_t)shape.axes[a].dilation;
    }
    if (!lies_in(at[0], shape.axes[0]) || !lies_in(at[1], shape.axes[1]))
      continue;
    index_t row = image * (index_t)input_strides.outer + at[0] * (index_t)input_strides.along[0] +
                  at[1] * (index_t)input_strides.along[1];
    add_products(sums, output + (offset + image * (index_t)output_strides.outer), channels,
                 input + row, at[2], shape.axes[2], input_strides.along[2]);
  }

  index_t width = shape.axes[2].taps;
  UNROLL
  for (int j = 0; j < CHANNELS; j++) {
    index_t filter = (group * outputs + min(first + j, outputs - 1)) * inputs + channel;
    index_t start = (filter * (index_t)plan.filter_rows.value + filter_row) * width + taps[2];
    UNROLL
    for (int t = 0; t < TAPS; t++)
      if (first + j < outputs && taps[2] + t < width)
        partials[(start + t) * splits + split] = sums[j][t];
  }
}

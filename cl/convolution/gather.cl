/*
 * The forward pass or, if BACKWARD, the input gradient. A work-item computes one place of CHANNELS
 * channels in IMAGES images, which all have the same taps.
 */
#include "common/dtypes.cl"
#include "common/walk.cl"
#include "convolution/geometry.h"

/* The taps along an axis that reach the source: the first, where it lands, and how many. */
typedef struct reach {
  index_t tap, source, count;
} reach;

INLINE index_t steps_to_cover(index_t distance, divisor step) {
  return distance > 0 ? divide(distance - 1, step) + 1 : 0;
}

INLINE reach reach_of_output(convolution_axis along, gather_axis by, index_t place) {
  index_t start = place * (index_t)along.stride - (index_t)along.padding;
  index_t first = steps_to_cover(-start, by.source_step);
  index_t end = steps_to_cover((index_t)along.input - start, by.source_step);
  return (reach){first, start + first * (index_t)along.dilation,
                 min(end, (index_t)along.taps) - first};
}

/* Only the taps that land on an output count, so a stride costs no work on zeros. */
INLINE reach reach_of_input(convolution_axis along, gather_axis by, index_t place) {
  index_t taps = along.taps, distance = place + (index_t)along.padding;
  for (index_t tap = 0; tap < taps && distance >= 0; tap++, distance -= (index_t)along.dilation) {
    index_t source = distance;
    if (take_digit(&source, by.stride) == 0 && source < (index_t)along.output)
      return (reach){
          tap, source,
          min(steps_to_cover(taps - tap, by.tap_step), steps_to_cover(source + 1, by.source_step))};
  }
  return (reach){0, 0, 0};
}

/* Takes the place along axis `a` off the work-item's number. */
#define TAKE_AXIS(a)                                                                               \
  do {                                                                                             \
    index_t place = take_digit(&number, plan.axes[a].size);                                        \
    result += place * (index_t)result_strides.along[a];                                            \
    reaches[a] = BACKWARD ? reach_of_input(shape.axes[a], plan.axes[a], place)                     \
                          : reach_of_output(shape.axes[a], plan.axes[a], place);                   \
  } while (0)

/* Offsets of the `i`th tap that reaches the source along axis `a`. */
#define TAP_OFFSET(a, i)                                                                           \
  ((reaches[a].tap + (i) * (index_t)plan.axes[a].tap_step.value) * (index_t)weight_strides.along[a])
#define SOURCE_OFFSET(a, i)                                                                        \
  ((reaches[a].source + (BACKWARD ? -(i) : (i)) * (index_t)plan.axes[a].source_step.value) *       \
   (index_t)source_strides.along[a])

INLINE void add_products(VALUE(T) sums[IMAGES][CHANNELS], global const T *source,
                         const index_t *images, global const T *weight, const index_t *filters) {
  VALUE(T) values[IMAGES], factors[CHANNELS];
  UNROLL
  for (int i = 0; i < IMAGES; i++)
    values[i] = READ(T, source + images[i]);
  UNROLL
  for (int j = 0; j < CHANNELS; j++)
    factors[j] = READ(T, weight + filters[j]);
  UNROLL
  for (int i = 0; i < IMAGES * CHANNELS; i++)
    sums[i / CHANNELS][i % CHANNELS] += values[i / CHANNELS] * factors[i % CHANNELS];
}

KERNEL convolution_gather(convolution_geometry shape, gather_plan plan, INPUT(T, source),
                          convolution_strides source_strides, INPUT(T, weight),
                          convolution_strides weight_strides, OUTPUT(T, result),
                          convolution_strides result_strides, INPUT(T, bias), long bias_stride) {
  index_t number = GROUP_ID * GROUP + LOCAL_ID;
  if (number >= (index_t)plan.items)
    return;
  OPEN(source);
  OPEN(weight);
  OPEN(result);

  /* Neighbouring work-items follow the result's memory. */
  index_t group = plan.channels_last ? take_digit(&number, plan.blocks) : 0;
  reach reaches[CONVOLUTION_AXES];
  /* Mesa 22.3 would not unroll a loop here, and crashes on a variable index into an argument. */
  TAKE_AXIS(2);
  TAKE_AXIS(1);
  TAKE_AXIS(0);
  if (!plan.channels_last)
    group = take_digit(&number, plan.blocks);
  index_t first = take_digit(&group, plan.blocks_in_group) * CHANNELS, image = number * IMAGES;

  index_t sources = BACKWARD ? shape.output_channels : shape.input_channels;
  index_t results = BACKWARD ? shape.input_channels : shape.output_channels;
  index_t per_source = BACKWARD ? weight_strides.outer : weight_strides.channel;
  index_t per_result = BACKWARD ? weight_strides.channel : weight_strides.outer;
  source += group * sources * (index_t)source_strides.channel;
  weight += group * (index_t)shape.output_channels * (index_t)weight_strides.outer;

  /* Spare images and channels repeat the last, and are not stored. */
  index_t images[IMAGES], filters[CHANNELS];
  UNROLL
  for (int i = 0; i < IMAGES; i++)
    images[i] = min(image + i, (index_t)shape.images - 1) * (index_t)source_strides.outer;
  UNROLL
  for (int j = 0; j < CHANNELS; j++)
    filters[j] = min(first + j, results - 1) * per_result;

  VALUE(T) sums[IMAGES][CHANNELS] = {{0}};
  for (index_t channel = 0; channel < sources; channel++)
    for (index_t z = 0; z < reaches[0].count; z++)
      for (index_t y = 0; y < reaches[1].count; y++) {
        index_t row =
            channel * (index_t)source_strides.channel + SOURCE_OFFSET(0, z) + SOURCE_OFFSET(1, y);
        index_t taps = channel * per_source + TAP_OFFSET(0, z) + TAP_OFFSET(1, y);
        NO_UNROLL
        for (index_t x = 0; x < reaches[2].count; x++)
          add_products(sums, source + (row + SOURCE_OFFSET(2, x)), images,
                       weight + (taps + TAP_OFFSET(2, x)), filters);
      }

  UNROLL
  for (int j = 0; j < CHANNELS; j++) {
    index_t channel = group * results + min(first + j, results - 1);
    VALUE(T) shift = bias ? READ(T, bias + bias_offset + channel * (index_t)bias_stride) : 0;
    global T *to = result + channel * (index_t)result_strides.channel;
    UNROLL
    for (int i = 0; i < IMAGES; i++)
      if (first + j < results && image + i < (index_t)shape.images)
        WRITE(T, to + (image + i) * (index_t)result_strides.outer, sums[i][j] + shift);
  }
}

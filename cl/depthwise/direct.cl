/* Depthwise convolution straight from global memory, through any strides. */
#define SPACE global
#define LOAD_WORDS load_words
#define STORE_WORDS store_words
#include "depthwise/strip.cl"

INLINE plane_layout layout_of(depthwise_strides strides, int image, int channel) {
  return (plane_layout){image * (index_t)strides.image + channel * (index_t)strides.channel,
                        strides.row, strides.column};
}

KERNEL depthwise_direct(depthwise_tiling tiling, PLANES_IN(source), PLANES_IN(factor),
                        PLANES_OUT(result), FILTER_PARAMETERS) {
  local float scratch[SCRATCH_SIZE];
  tile ours = find_tile(tiling);
  strip mine = find_strip(tiling, ours);
  int channel = ours.channel + mine.plane, input_channel = divide(channel, tiling.multiplier);
  filter own;
  LOAD_FILTER(&own, channel);
  NO_UNROLL
  for (int image = ours.first_image; image < ours.end_image && mine.rows > 0; image++)
    walk_strip(tiling, mine, &own, tiling.source_height, source + source_offset,
               layout_of(source_strides, image, BACKWARD ? channel : input_channel),
               factor + factor_offset, layout_of(factor_strides, image, input_channel),
               result + result_offset, layout_of(result_strides, image, channel));
  if (CORRELATES)
    STORE_SUMS(&own, tiling, ours, scratch);
}

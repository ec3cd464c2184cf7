/* Depthwise convolution straight from global memory, through any strides. */
#define SPACE global
#define PREFETCH 1
#define LOAD_WORDS load_words
#define STORE_WORDS store_words
#include "depthwise/strip.cl"

#define FILTER_WORDS WORDS(T, FILTER_ROOM)

INLINE plane_layout layout_of(depthwise_strides strides, int image, int channel) {
  return (plane_layout){image * (index_t)strides.image + channel * (index_t)strides.channel,
                        strides.row, strides.column};
}

KERNEL depthwise_direct(depthwise_tiling tiling, PLANES_IN(source), PLANES_IN(factor),
                        PLANES_OUT(result), FILTER_PARAMETERS) {
  local float scratch[SCRATCH_SIZE > FILTER_WORDS ? SCRATCH_SIZE : FILTER_WORDS];
  tile ours = find_tile(tiling);
  strip mine = find_strip(tiling, ours);
  int channel = ours.channel + mine.plane, input_channel = divide(channel, tiling.multiplier);
  filter own;
  LOAD_FILTER(&own, ours, mine, scratch);
  NO_UNROLL
  for (int image = ours.set; image < tiling.images && mine.rows > 0; image += tiling.sets)
    walk_strip(tiling, mine, &own,
               (planes){source + source_offset, factor + factor_offset, result + result_offset,
                        layout_of(source_strides, image, BACKWARD ? channel : input_channel),
                        layout_of(factor_strides, image, input_channel),
                        layout_of(result_strides, image, channel), tiling.source_height});
  if (CORRELATES)
    STORE_SUMS(&own, tiling, ours, scratch);
}

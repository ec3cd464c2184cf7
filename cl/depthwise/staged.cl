/*
 * Depthwise convolution through local memory. In each image a tile is whole planes or a band of one
 * plane, and so one run of memory, which moves in aligned vectors whatever the width of a row.
 */
#define SPACE local
#define LOAD_WORDS load_local_words
#define STORE_WORDS store_local_words
#include "depthwise/staging.cl"
#include "depthwise/strip.cl"

/* A tile's `count` elements of one tensor, `start` into an image, and a work-item's plane in it. */
typedef struct extent {
  index_t start;
  int count;
  plane_layout layout;
} extent;

INLINE extent extent_of(tile of, strip mine, int top, int bottom, int height, int width) {
  return (extent){((index_t)of.channel * height + top) * width,
                  ((of.planes - 1) * height + bottom - top) * width,
                  {(mine.plane * height - top) * width, width, 1}};
}

#define RUN_OF(tensor, number, in)                                                                 \
  (tensor + tensor##_offset + ((number) * (index_t)tensor##_strides.image + (in).start))

/* In vectors of 16 bytes, as ROOM counts them. */
#define ROOM_SIZE(capacity) (((capacity) * (int)sizeof(T) + 15) / 16 + 1)
#define STAGE_SIZE (ROOM_SIZE(SOURCE_ROOM) + CORRELATES * ROOM_SIZE(RESULT_ROOM))
#define ALL_ROOMS (STAGES * STAGE_SIZE + CONVOLVES * ROOM_SIZE(RESULT_ROOM))

#define SOURCE_PLACE(number)                                                                       \
  PLACE(T, rooms + ((number) & (STAGES - 1)) * STAGE_SIZE, RUN_OF(source, number, from))
#define FACTOR_PLACE(number)                                                                       \
  PLACE(T, rooms + ((number) & (STAGES - 1)) * STAGE_SIZE + ROOM_SIZE(SOURCE_ROOM),                \
        RUN_OF(factor, number, to))

KERNEL depthwise_staged(depthwise_tiling tiling, PLANES_IN(source), PLANES_IN(factor),
                        PLANES_OUT(result), FILTER_PARAMETERS) {
  local uint4 rooms[ALL_ROOMS > SCRATCH_SIZE / 4 ? ALL_ROOMS : SCRATCH_SIZE / 4 + 1];
  tile ours = find_tile(tiling);
  strip mine = find_strip(tiling, ours);
  int top = ours.band * tiling.band_rows, bottom = min(top + tiling.band_rows, tiling.height);
  int start = WINDOW_START(Y, top), source_top = clamp(start, 0, tiling.source_height);
  int source_end = clamp(start + WINDOW_SIZE(Y, bottom - top), source_top, tiling.source_height);
  extent from =
      extent_of(ours, mine, source_top, source_end, tiling.source_height, tiling.source_width);
  extent to = extent_of(ours, mine, top, bottom, tiling.height, tiling.width);
  filter own;
  LOAD_FILTER(&own, ours.channel + mine.plane);

  /* Each turn computes one image and stages the next. */
  NO_UNROLL
  for (int image = ours.first_image - 1; image < ours.end_image; image++) {
    bool has_image = image >= ours.first_image, has_next = image + 1 < ours.end_image;
    global const T *next_source = RUN_OF(source, image + 1, from);
    global const T *next_factor = RUN_OF(factor, image + 1, to);
    global T *out = RUN_OF(result, image, to);
    local T *staged_out = PLACE(T, rooms + STAGES * STAGE_SIZE, out);
#if STAGES == 2
    BEGIN_STAGING(next_source, SOURCE_PLACE(image + 1), has_next ? from.count : 0, SOURCE_ROOM);
    BEGIN_STAGING(next_factor, FACTOR_PLACE(image + 1), has_next && CORRELATES ? to.count : 0,
                  RESULT_ROOM);
#endif
    if (has_image && mine.rows > 0)
      walk_strip(tiling, mine, &own, source_end, SOURCE_PLACE(image), from.layout,
                 FACTOR_PLACE(image), to.layout, staged_out, to.layout);
    barrier(CLK_LOCAL_MEM_FENCE);
#if STAGES == 1
    BEGIN_STAGING(next_source, SOURCE_PLACE(image + 1), has_next ? from.count : 0, SOURCE_ROOM);
    BEGIN_STAGING(next_factor, FACTOR_PLACE(image + 1), has_next && CORRELATES ? to.count : 0,
                  RESULT_ROOM);
#endif
    if (CONVOLVES && has_image)
      FLUSH_RUN(T, out, staged_out, to.count, RESULT_ROOM);
    END_STAGING(next_source, SOURCE_PLACE(image + 1), SOURCE_ROOM);
    if (CORRELATES) {
      END_STAGING(next_factor, FACTOR_PLACE(image + 1), RESULT_ROOM);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (CORRELATES)
    STORE_SUMS(&own, tiling, ours, (local float *)rooms);
}

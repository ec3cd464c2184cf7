/*
 * Depthwise convolution through local memory. In each image a tile is whole planes or a band of one
 * plane, and so one run of memory, which moves in aligned vectors whatever the width of a row.
 */
#define SPACE local
#define PREFETCH 0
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
                  {((index_t)mine.plane * height - top) * width, width, 1}};
}

#define RUN_OF(tensor, number, in)                                                                 \
  (tensor + tensor##_offset + ((number) * (index_t)tensor##_strides.image + (in).start))

/* In vectors of 16 bytes, as ROOM counts them. */
#define ROOM_SIZE(capacity) (((capacity) * (int)sizeof(T) + 15) / 16 + 1)
#define STAGE_SIZE (ROOM_SIZE(SOURCE_ROOM) + CORRELATES * ROOM_SIZE(RESULT_ROOM))
#define ALL_ROOMS (STAGES * STAGE_SIZE + CONVOLVES * ROOM_SIZE(RESULT_ROOM))

#define SOURCE_PLACE(stage, number)                                                                \
  PLACE(T, rooms + (stage)*STAGE_SIZE, RUN_OF(source, number, from))
#define FACTOR_PLACE(stage, number)                                                                \
  PLACE(T, rooms + (stage)*STAGE_SIZE + ROOM_SIZE(SOURCE_ROOM), RUN_OF(factor, number, to))

/* Staging the tile of an image, if there is such an image. */
#define BEGIN_IMAGE(number, stage)                                                                 \
  global const T *next_source = RUN_OF(source, number, from);                                      \
  global const T *next_factor = RUN_OF(factor, number, to);                                        \
  local T *source_place = SOURCE_PLACE(stage, number),                                             \
          *factor_place = FACTOR_PLACE(stage, number);                                             \
  BEGIN_STAGING(next_source, source_place, (number) < tiling.images ? from.count : 0,              \
                SOURCE_ROOM);                                                                      \
  BEGIN_STAGING(next_factor, factor_place, CORRELATES && (number) < tiling.images ? to.count : 0,  \
                RESULT_ROOM)

#define END_IMAGE()                                                                                \
  END_STAGING(next_source, source_place, SOURCE_ROOM);                                             \
  if (CORRELATES) {                                                                                \
    END_STAGING(next_factor, factor_place, RESULT_ROOM);                                           \
  }                                                                                                \
  barrier(CLK_LOCAL_MEM_FENCE)

KERNEL depthwise_staged(depthwise_tiling tiling, PLANES_IN(source), PLANES_IN(factor),
                        PLANES_OUT(result), FILTER_PARAMETERS) {
  local uint4 rooms[ALL_ROOMS > SCRATCH_SIZE / 4 ? ALL_ROOMS : SCRATCH_SIZE / 4 + 1];
  local uint4 *result_room = rooms + STAGES * STAGE_SIZE;
  tile ours = find_tile(tiling);
  strip mine = find_strip(tiling, ours);
  int top = ours.band * tiling.band_rows, bottom = min(top + tiling.band_rows, tiling.height);
  int start = WINDOW_START(Y, top), source_top = clamp(start, 0, tiling.source_height);
  int source_end = clamp(start + WINDOW_SIZE(Y, bottom - top), source_top, tiling.source_height);
  extent from =
      extent_of(ours, mine, source_top, source_end, tiling.source_height, tiling.source_width);
  extent to = extent_of(ours, mine, top, bottom, tiling.height, tiling.width);
  filter own;
  {
    BEGIN_IMAGE(ours.set, 0);
    LOAD_FILTER(&own, ours, mine, result_room);
    END_IMAGE();
  }

  /* Each turn computes one image and stages the next: meanwhile, if there is room for two. */
  NO_UNROLL
  for (int image = ours.set, stage = 0; image < tiling.images;
       image += tiling.sets, stage ^= STAGES - 1) {
    global T *out = RUN_OF(result, image, to);
    local T *out_place = PLACE(T, result_room, out);
#if STAGES == 2
    BEGIN_IMAGE(image + tiling.sets, stage ^ 1);
#endif
    if (mine.rows > 0)
      walk_strip(tiling, mine, &own,
                 (planes){SOURCE_PLACE(stage, image), FACTOR_PLACE(stage, image), out_place,
                          from.layout, to.layout, to.layout, source_end});
    barrier(CLK_LOCAL_MEM_FENCE);
#if STAGES == 1
    BEGIN_IMAGE(image + tiling.sets, 0);
#endif
    if (CONVOLVES)
      FLUSH_RUN(T, out, out_place, to.count, RESULT_ROOM);
    END_IMAGE();
  }
  if (CORRELATES)
    STORE_SUMS(&own, tiling, ours, (local float *)rooms);
}

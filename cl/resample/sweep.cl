/*
 * A work-item's share of an image: one pixel, in up to PLANES channels. Finding the pixel's sources
 * costs more than reading them, and the channels share that cost.
 */
#include "common/dtypes.cl"
#include "common/walk.cl"
#include "resample/geometry.h"

#define IMAGE_INPUT(T, name) INPUT(T, name), image_layout name##_layout
#define IMAGE_OUTPUT(T, name) OUTPUT(T, name), image_layout name##_layout

#define FOR_PLANES(plane)                                                                          \
  UNROLL                                                                                           \
  for (int plane = 0; plane < PLANES; plane++)

/* Moving an integer keeps NVIDIA's compiler from adding the offset again, in 64 bits, at each use.
 */
#define MOVED(T, pointer, offset) (global T *)((uintptr_t)(pointer) + (offset) * (long)sizeof(T))

typedef struct share {
  index_t image, y, x;
  index_t channel, channel_step, channel_end;
} share;

/* False for the items past the end. */
INLINE bool find_share(image_sweep sweep, share *mine) {
  index_t item = GROUP_ID * GROUP + LOCAL_ID, rest = item;
  index_t lane = take_digit(&rest, sweep.lanes);
  mine->x = take_digit(&rest, sweep.columns);
  mine->y = take_digit(&rest, sweep.rows);
  mine->channel = take_digit(&rest, sweep.chunks) * PLANES + lane;
  mine->channel_step = sweep.lanes.value;
  mine->channel_end = sweep.channels;
  mine->image = rest;
  return item < (index_t)sweep.items;
}

INLINE index_t channel_offset(image_layout layout, index_t image, index_t channel) {
  return image * (index_t)layout.batch_stride + channel * (index_t)layout.channel_stride;
}

/* Planes past the last channel repeat it, which keeps branches from holding up the loads. */
INLINE index_t plane_offset(image_layout layout, share mine, int plane) {
  index_t channel = min(mine.channel + plane * mine.channel_step, mine.channel_end - 1);
  return channel_offset(layout, mine.image, channel);
}

INLINE index_t pixel_offset(image_layout layout, index_t y, index_t x) {
  return y * (index_t)layout.row_stride + x * (index_t)layout.column_stride;
}

INLINE void read_planes(VALUE(T) * values, global const T *from, image_layout layout, share mine,
                        index_t y, index_t x) {
  from = MOVED(const T, from, pixel_offset(layout, y, x));
  FOR_PLANES (plane)
    values[plane] = READ(T, from + plane_offset(layout, mine, plane));
}

INLINE void write_planes(global T *to, image_layout layout, share mine, const VALUE(T) * values) {
  to = MOVED(T, to, pixel_offset(layout, mine.y, mine.x));
  FOR_PLANES (plane)
    if (mine.channel + plane * mine.channel_step < mine.channel_end)
      WRITE(T, to + plane_offset(layout, mine, plane), values[plane]);
}

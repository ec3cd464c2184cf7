/*
 * Pooling through local memory. A work-item walks down a column of the result. It pools each row of
 * its windows once, and keeps those that the next window shares.
 */
#include "window/staged.cl"

#define SHARED_ROWS (TAPS_Y > STRIDE_Y ? TAPS_Y - STRIDE_Y : 0)

typedef struct pooled {
  real value;
  int index;
} pooled;

INLINE pooled combine(pooled earlier, pooled later) {
  if (!MAXIMUM)
    return (pooled){earlier.value + later.value, 0};
  bool wins = beats(later.value, earlier.value);
  return (pooled){wins ? later.value : earlier.value, wins ? later.index : earlier.index};
}

/* The host defines ALL_INSIDE if no window reaches over an edge. */
INLINE int nearest(int tap, int size) {
  return ALL_INSIDE ? tap : clamp(tap, 0, size - 1);
}

/*
 * Pools the taps from (y, left) on, in the plane that would start at source[origin]. A tap outside
 * it repeats the nearest element, which changes no maximum, and adds nothing to a sum.
 */
INLINE pooled pool_row(local const T *source, int origin, int y, int left, int height, int width) {
  int row = nearest(y, height);
  local const T *line = source + (origin + row * width);
  pooled all;
  UNROLL
  for (int i = 0; i < TAPS_X; i++) {
    int column = nearest(left + i, width);
    real value = READ(T, line + column);
    pooled tap = {MAXIMUM || column == left + i ? value : 0, row * width + column};
    all = i == 0 ? tap : combine(all, tap);
  }
  all.value = MAXIMUM || row == y ? all.value : 0;
  return all;
}

INLINE void pool_strip(window_tiling tiling, strip mine, real fixed_divisor, local const T *source,
                       int origin, local T *values, local long *indices, int at) {
  int height = tiling.source_height, width = tiling.source_width;
  int left = mine.column * STRIDE_X - PADDING_X, y = mine.top * STRIDE_Y - PADDING_Y;
  real across = divisor_across(mine.column, width, fixed_divisor);
  pooled rows[TAPS_Y];
  UNROLL
  for (int i = 0; i < SHARED_ROWS; i++)
    rows[i] = pool_row(source, origin, y + i, left, height, width);

  NO_UNROLL
  for (int row = mine.top; row < mine.bottom; row++, y += STRIDE_Y, at += tiling.width) {
    UNROLL
    for (int i = SHARED_ROWS; i < TAPS_Y; i++)
      rows[i] = pool_row(source, origin, y + i, left, height, width);
    pooled all = rows[0];
    UNROLL
    for (int i = 1; i < TAPS_Y; i++)
      all = combine(all, rows[i]);
    UNROLL
    for (int i = 0; i < SHARED_ROWS; i++)
      rows[i] = rows[i + STRIDE_Y];
    if (MAXIMUM)
      indices[at] = (uint)all.index;
    else if (sizeof(T) == 2) /* The rows share the first reciprocal. */
      all.value = ratio(ratio(all.value, across), divisor_down(row, height));
    else
      all.value = ratio(all.value, across * divisor_down(row, height));
    WRITE(T, values + at, all.value);
  }
}

KERNEL window_staged_forward(window_tiling tiling, real fixed_divisor, INPUT(T, in), long in_stride,
                             OUTPUT(T, out), long out_stride, OUTPUT(long, indices),
                             long indices_stride) {
  ROOM(T, in_room, SOURCE_ROOM);
  ROOM(T, out_room, RESULT_ROOM);
  ROOM(long, indices_room, MAXIMUM *RESULT_ROOM);
  int height = tiling.source_height, width = tiling.source_width;
  tile result = result_tile(tiling);
  tile source = with_rows(result, result.top * STRIDE_Y - PADDING_Y,
                          (result.bottom - 1) * STRIDE_Y - PADDING_Y + TAPS_Y, height);
  in += in_offset + tile_start(source, in_stride, height, width);
  out += out_offset + tile_start(result, out_stride, tiling.height, tiling.width);
  if (MAXIMUM)
    indices += indices_offset + tile_start(result, indices_stride, tiling.height, tiling.width);
  local T *staged_in = PLACE(T, in_room, in), *staged_out = PLACE(T, out_room, out);
  local long *staged_indices = PLACE(long, indices_room, indices);

  FETCH_RUN(T, in, tile_count(source, height, width), SOURCE_ROOM);
  STAGE_RUN(T, in, staged_in, SOURCE_ROOM);
  barrier(CLK_LOCAL_MEM_FENCE);

  NO_UNROLL
  for (int number = LOCAL_ID; number < strip_count(tiling, result); number += GROUP) {
    strip mine = find_strip(tiling, result, number);
    int origin = tile_place(source, mine.plane, 0, height, width);
    int at = tile_place(result, mine.plane, mine.top, tiling.height, tiling.width) + mine.column;
    if (mine.top < mine.bottom)
      pool_strip(tiling, mine, fixed_divisor, staged_in, origin, staged_out, staged_indices, at);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  int count = tile_count(result, tiling.height, tiling.width);
  FLUSH_RUN(T, out, staged_out, count, RESULT_ROOM);
  if (MAXIMUM)
    FLUSH_RUN(long, indices, staged_indices, count, RESULT_ROOM);
}

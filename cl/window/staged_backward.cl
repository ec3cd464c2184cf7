/*
 * The gradient of pooling, through local memory. A work-item owns STRIDE_X columns of the result,
 * so which windows reach each is known when the kernel is built. It walks down the rows of windows,
 * and after each has finished STRIDE_Y rows of its own.
 */
#include "window/staged.cl"

/* The rows that a row of windows reaches, or leaves out. */
#define OPEN_ROWS (TAPS_Y > STRIDE_Y ? TAPS_Y : STRIDE_Y)

/* The windows that reach a strip, counted from the one that has the strip's column number. */
#define LEFTMOST (-((TAPS_X - 1 - PADDING_X) / STRIDE_X))
#define RIGHTMOST ((STRIDE_X - 1 + PADDING_X) / STRIDE_X)

INLINE bool reaches(int window, int x) {
  int tap = x + PADDING_X - window * STRIDE_X;
  return tap >= 0 && tap < TAPS_X;
}

/* The rows of windows that decide the rows from `top` up to `bottom`. */
INLINE int first_window(int top) {
  return (uint)max(top + PADDING_Y - OPEN_ROWS + STRIDE_Y, 0) / STRIDE_Y;
}
INLINE int end_window(int bottom) {
  return (uint)(bottom - 1 + PADDING_Y) / STRIDE_Y + 1;
}

/* Adds the shares of a row of windows, which starts at gradients[0] and indices[0]. */
INLINE void add_row(real accumulators[OPEN_ROWS][STRIDE_X], window_tiling tiling, int row,
                    int column, real fixed_divisor, local const T *gradients,
                    local const long *indices) {
  int corner = (row * STRIDE_Y - PADDING_Y) * tiling.width + column * STRIDE_X;
  real shares[STRIDE_X] = {0};
  UNROLL
  for (int window = LEFTMOST; window <= RIGHTMOST; window++) {
    int at = clamp(column + window, 0, tiling.source_width - 1);
    real gradient = READ(T, gradients + at), share = at == column + window ? gradient : 0;
    int chosen = MAXIMUM ? (int)((uint)indices[at] - corner) : 0;
    if (!MAXIMUM)
      share = ratio(share, divisor_across(at, tiling.width, fixed_divisor));
    UNROLL
    for (int x = 0; x < STRIDE_X; x++) {
      if (!reaches(window, x))
        continue;
      shares[x] += share;
      UNROLL
      for (int y = 0; y < MAXIMUM * TAPS_Y; y++)
        if (chosen == y * tiling.width + x)
          accumulators[y][x] += share;
    }
  }
  UNROLL
  for (int y = 0; y < !MAXIMUM * TAPS_Y; y++) {
    UNROLL
    for (int x = 0; x < STRIDE_X; x++)
      accumulators[y][x] += ratio(shares[x], divisor_down(row, tiling.height));
  }
}

/* Writes the finished rows, from `top` on, that belong to the strip, and moves the others up. */
INLINE void finish_rows(real accumulators[OPEN_ROWS][STRIDE_X], strip mine, int top, int width,
                        local T *result, int origin) {
  int left = mine.column * STRIDE_X;
  UNROLL
  for (int y = 0; y < OPEN_ROWS; y++) {
    bool is_mine = y < STRIDE_Y && (uint)(top + y - mine.top) < (uint)(mine.bottom - mine.top);
    UNROLL
    for (int x = 0; x < STRIDE_X; x++) {
      if (is_mine && (x == 0 || left + x < width))
        WRITE(T, result + (origin + (top + y) * width + left) + x, accumulators[y][x]);
      accumulators[y][x] = y + STRIDE_Y < OPEN_ROWS ? accumulators[y + STRIDE_Y][x] : 0;
    }
  }
}

KERNEL window_staged_backward(window_tiling tiling, real fixed_divisor, INPUT(T, in),
                              long in_stride, OUTPUT(T, out), long out_stride, INPUT(long, indices),
                              long indices_stride FAULT_OF_INDICES) {
  ROOM(T, in_room, SOURCE_ROOM);
  ROOM(T, out_room, RESULT_ROOM);
  ROOM(long, indices_room, MAXIMUM *SOURCE_ROOM);
  int height = tiling.source_height, width = tiling.source_width;
  tile result = result_tile(tiling);
  tile source = with_rows(result, first_window(result.top), end_window(result.bottom), height);
  in += in_offset + tile_start(source, in_stride, height, width);
  out += out_offset + tile_start(result, out_stride, tiling.height, tiling.width);
  if (MAXIMUM)
    indices += indices_offset + tile_start(source, indices_stride, height, width);
  local T *staged_in = PLACE(T, in_room, in), *staged_out = PLACE(T, out_room, out);
  local long *staged_indices = PLACE(long, indices_room, indices);

  int count = tile_count(source, height, width);
  FETCH_RUN(T, in, count, SOURCE_ROOM);
#if MAXIMUM
  FETCH_RUN(long, indices, count, SOURCE_ROOM);
  STAGE_RUN(long, indices, staged_indices, SOURCE_ROOM);
#endif
  STAGE_RUN(T, in, staged_in, SOURCE_ROOM);
  barrier(CLK_LOCAL_MEM_FENCE);

#if MAXIMUM
  NO_UNROLL
  for (int at = LOCAL_ID; at < count; at += GROUP)
    if (!IN_RANGE(staged_indices[at], tiling.height * tiling.width))
      break;
#endif

  NO_UNROLL
  for (int number = LOCAL_ID; number < strip_count(tiling, result); number += GROUP) {
    strip mine = find_strip(tiling, result, number);
    int origin = tile_place(result, mine.plane, 0, tiling.height, tiling.width);
    int end = mine.top < mine.bottom ? end_window(mine.bottom) : 0;
    real accumulators[OPEN_ROWS][STRIDE_X] = {{0}};
    NO_UNROLL
    for (int row = first_window(mine.top); row < end; row++) {
      int at = tile_place(source, mine.plane, row, height, width);
      if (row < height)
        add_row(accumulators, tiling, row, mine.column, fixed_divisor, staged_in + at,
                staged_indices + at);
      finish_rows(accumulators, mine, row * STRIDE_Y - PADDING_Y, tiling.width, staged_out, origin);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  FLUSH_RUN(T, out, staged_out, tile_count(result, tiling.height, tiling.width), RESULT_ROOM);
}

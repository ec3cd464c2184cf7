/* Pooling straight from global memory. */
#include "window/direct.cl"

/* The taps of a window that lie in the input. Only a dilated window can have none. */
INLINE range taps_inside(window_axis along, index_t window) {
  if (ADAPTIVE)
    return adaptive_range(window, along.output, along.input);
  index_t step = along.dilation, first = window * (index_t)along.stride - (index_t)along.padding;
  index_t end = min(first + ((index_t)along.taps - 1) * step + 1, (index_t)along.input);
  if (step == 1)
    return (range){max(first, (index_t)0), end - max(first, (index_t)0)};
  if (first < 0)
    first += (step - 1 - first) / step * step;
  return (range){first, (end - first + step - 1) / step};
}

/*
 * UNROLLED_TAPS, unless it is 0, bounds the window, so that all its loads can be in flight at once.
 * Spare turns repeat the last tap, which changes no maximum.
 */
#define FOR_TAPS(i, taps) for (index_t i = 0; i < (UNROLLED_TAPS ? UNROLLED_TAPS : taps.count); i++)

KERNEL window_direct_forward(DIRECT_PARAMETERS, OUTPUT(long, indices),
                             window_strides indices_strides) {
  index_t number = GROUP_ID * GROUP + LOCAL_ID;
  if (number >= (index_t)total)
    return;
  OPEN(in);
  place at = find_place(number, vectors, height, width);
  range down = taps_inside(rows, at.row), across = taps_inside(columns, at.column);
  real all[VECTOR];
  index_t chosen[VECTOR];
  UNROLL
  for (int lane = 0; lane < VECTOR; lane++) {
    all[lane] = MAXIMUM ? -INFINITY : 0;
    chosen[lane] = down.first * (index_t)columns.input + across.first;
  }

  FOR_TAPS(i, down) {
    index_t y = down.first + min(i, down.count - 1) * (index_t)rows.dilation;
    real row_sums[VECTOR] = {0}; /* They keep the error of a large window small. */
    FOR_TAPS(j, across) {
      index_t x = across.first + min(j, across.count - 1) * (index_t)columns.dilation;
      real tap[VECTOR];
      LOAD(T, tap, in + offset_at(in_strides, at, y, x), VECTOR);
      UNROLL
      for (int lane = 0; lane < VECTOR; lane++) {
        row_sums[lane] += i < down.count && j < across.count ? tap[lane] : 0;
        if (MAXIMUM && beats(tap[lane], all[lane])) {
          all[lane] = tap[lane];
          chosen[lane] = y * (index_t)columns.input + x;
        }
      }
    }
    UNROLL
    for (int lane = 0; lane < !MAXIMUM * VECTOR; lane++)
      all[lane] += row_sums[lane];
  }

#if MAXIMUM
  long wide[VECTOR];
  UNROLL
  for (int lane = 0; lane < VECTOR; lane++)
    wide[lane] = chosen[lane];
  OPEN(indices);
  STORE(i64, indices + offset_at(indices_strides, at, at.row, at.column), wide, VECTOR);
#else
  real count = divisor_at(rows, columns, at.row, at.column, fixed_divisor, counts_padding);
  UNROLL
  for (int lane = 0; lane < VECTOR; lane++)
    all[lane] = ratio(all[lane], count);
#endif
  OPEN(out);
  STORE(T, out + offset_at(out_strides, at, at.row, at.column), all, VECTOR);
}

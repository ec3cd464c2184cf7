/* Finding a row or a column of a matrix. */
#include "common/walk.cl"
#include "tile/layout.h"

/* Nothing is indexed after the loop: AMD's and Intel's compilers would copy `along` to memory. */
/* The terms may wrap round, but their sum does not. */
INLINE index_t offset_on(const matrix_axis *along, index_t number) {
  ulong offset = (ulong)number * along->stride;
  UNROLL
  for (int i = 0; i < AXIS_MODES - 1; i++)
    if (!WIDE_INDEX || number >= along->periods[i].value) /* A wide division is slow. */
      offset += (ulong)divide(number, along->periods[i]) * along->jumps[i];
  return offset;
}

/* How many of the next `most` from `number` on are evenly spaced. */
INLINE int even_run(const matrix_axis *along, index_t number, int most) {
  return min((long)most, along->periods[0].value - take_digit(&number, along->periods[0]));
}

/* A matrix whose axes have one mode each. */
INLINE void lay_out_evenly(matrix_layout *layout, long row_stride, long column_stride) {
  layout->rows.stride = row_stride;
  layout->columns.stride = column_stride;
  UNROLL
  for (int i = 0; i < AXIS_MODES - 1; i++) {
    layout->rows.jumps[i] = layout->columns.jumps[i] = 0;
    layout->rows.periods[i] = (divisor){LONG_MAX, 0, 31};
    layout->columns.periods[i] = (divisor){LONG_MAX, 0, 31};
  }
}

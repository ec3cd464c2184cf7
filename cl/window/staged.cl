/*
 * What the two staged kernels share. The host defines TAPS_, STRIDE_ and PADDING_ for Y and X,
 * MAXIMUM (else they average), the capacities SOURCE_ROOM and RESULT_ROOM, and FIXED_DIVISOR if all
 * windows have the same. If they do not, COUNTS_PADDING tells whether padding counts towards it.
 */
#include "window/pooling.cl"
#include "window/tiles.cl"

/* A window's divisor is the product of these two, so one serves a strip and the other a row. */
INLINE real divisor_across(int column, int input_width, real fixed) {
  int start = column * STRIDE_X - PADDING_X;
  return FIXED_DIVISOR ? fixed : counted(start, TAPS_X, input_width, COUNTS_PADDING * PADDING_X);
}

INLINE real divisor_down(int row, int input_height) {
  int start = row * STRIDE_Y - PADDING_Y;
  return FIXED_DIVISOR ? 1 : counted(start, TAPS_Y, input_height, COUNTS_PADDING * PADDING_Y);
}

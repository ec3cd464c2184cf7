/*
 * Matrix units take 16 bits, so a REAL value becomes two rows of a factor of dtype T: itself,
 * rounded, and then what is left. That is magnified, or it would underflow in f16. PIECES is 2
 * there, and 1 elsewhere.
 */
#include "common/dtypes.cl"
#include "common/walk.cl"
#include "recurrent/step.h"

#define MAGNIFICATION 256

INLINE void store_pieces(global T *to, index_t pitch, REAL value) {
  WRITE(T, to, value);
  if (PIECES > 1)
    WRITE(T, to + pitch, (value - ROUND(T, value)) * MAGNIFICATION);
}

/*
 * A product from those of the pieces. If the first is not finite, the second is no correction of
 * it: it has multiplied an infinity by zero or by either sign.
 */
INLINE REAL join_pieces(REAL first, REAL second) {
  return PIECES > 1 && isfinite(first) ? first + second * ((REAL)1 / MAGNIFICATION) : first;
}

/* An element of an unfinished product. The loads of `at_once` splits are in flight together. */
INLINE REAL sum_of_parts(global const REAL *parts, product_parts where, index_t direction,
                         index_t row, index_t column, int at_once) {
  enum { MOST_AT_ONCE = 8 };
  parts += direction * (index_t)where.direction_stride + row * (index_t)where.row_stride + column;
  REAL sums[2] = {0};
  NO_UNROLL
  for (int first = 0; first < (int)where.splits; first += at_once) {
    REAL terms[MOST_AT_ONCE * PIECES];
    UNROLL
    for (int i = 0; i < MOST_AT_ONCE * PIECES; i++) {
      int split = first + i / PIECES;
      terms[i] = i < at_once * PIECES && split < (int)where.splits
                     ? parts[split * (index_t)where.split_stride +
                             i % PIECES * (index_t)where.piece_stride]
                     : 0;
    }
    UNROLL
    for (int i = 0; i < MOST_AT_ONCE * PIECES; i++)
      if (i < at_once * PIECES)
        sums[i % PIECES] += terms[i];
  }
  return join_pieces(sums[0], sums[1]);
}

/*
 * Finishing a product of which one factor was in pieces. The includer defines SPLITS_AT_ONCE, the
 * splits whose loads are in flight together.
 */
#include "lstm/cell.cl"
#include "lstm/parts.h"

INLINE REAL sum_of_parts(global const REAL *parts, product_parts where, index_t row,
                         index_t column) {
  parts += row * (index_t)where.row_stride + column;
  REAL sums[2] = {0}; /* Of the first piece, and of the others. */
  NO_UNROLL
  for (int first = 0; first < (int)where.splits; first += SPLITS_AT_ONCE) {
    REAL terms[SPLITS_AT_ONCE * PIECES];
    UNROLL
    for (int i = 0; i < SPLITS_AT_ONCE * PIECES; i++) {
      int split = first + i / PIECES;
      terms[i] = split < (int)where.splits ? parts[split * (index_t)where.split_stride +
                                                   i % PIECES * (index_t)where.piece_stride]
                                           : 0;
    }
    UNROLL
    for (int i = 0; i < SPLITS_AT_ONCE * PIECES; i++)
      sums[i % PIECES > 0] += worth_of_piece(i % PIECES) * terms[i];
  }
  return join_pieces(sums[0], sums[1]);
}

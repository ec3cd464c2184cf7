/*
 * What the LSTM's kernels share. T is the dtype of the products' factors, and REAL that of their
 * sums and of the cells. The four gates of a cell are adjacent.
 */
#include "common/vectors.cl"
#include "common/walk.cl"

enum { INPUT_GATE, FORGET_GATE, CANDIDATE, OUTPUT_GATE, GATES };

/* Turns the sums of a cell's gates into the gates. */
INLINE void activate(REAL *gates) {
  UNROLL
  for (int gate = 0; gate < GATES; gate++)
    gates[gate] = gate == CANDIDATE ? tanh(gates[gate]) : 1 / (1 + exp(-gates[gate]));
}

INLINE REAL next_state(const REAL *gates, REAL state) {
  return gates[FORGET_GATE] * state + gates[INPUT_GATE] * gates[CANDIDATE];
}

/*
 * Matrix units take 16 bits, so a value becomes PIECES rows of a factor: itself, rounded, and then
 * what is left each time. That is magnified, or it would underflow in f16.
 */
#define MAGNIFYING_BITS 8

INLINE REAL worth_of_piece(int piece) {
  return (REAL)1 / (1 << MAGNIFYING_BITS * piece);
}

/*
 * A product from that of the first piece and those of the others. If the first is not finite, the
 * others are no correction of it: they have multiplied an infinity by zero or by either sign.
 */
INLINE REAL join_pieces(REAL first, REAL others) {
  return PIECES > 1 && isfinite(first) ? first + others : first;
}

/* Uses up `values`, which are `count` adjacent ones. */
#define STORE_PIECES(to, pitch, values, count)                                                     \
  UNROLL                                                                                           \
  for (int piece = 0; piece < PIECES; piece++) {                                                   \
    STORE(T, (to) + piece * (index_t)(pitch), values, count);                                      \
    UNROLL                                                                                         \
    for (int at = 0; at < (count); at++)                                                           \
      (values)[at] = ((values)[at] - ROUND(T, (values)[at])) * (1 << MAGNIFYING_BITS);             \
  }

/*
 * The steps of gemv/teams for weights of T or int8. These are loaded in vectors of DEPTH_VECTOR
 * along the depth or of COLUMN_VECTOR along the columns: one of the two is 1.
 */
#define B_VECTOR (DEPTH_VECTOR * COLUMN_VECTOR)
#define B_LOADS (COLUMNS / COLUMN_VECTOR)
#define A_LOADS (DEPTH_VECTOR / A_VECTOR)

/* The loads of b, and then those of a. Intel's compiler would keep a struct of them in memory. */
#define OF_B(load) ((load)*WORDS(WEIGHT, B_VECTOR))
#define OF_A(load) (OF_B(B_LOADS) + (load)*WORDS(T, A_VECTOR))
typedef uint held_step[OF_A(ROWS * A_LOADS)];

INLINE void fetch_step(held_step held, const strip_reader *from, index_t depth) {
  UNROLL
  for (int i = 0; i < OF_A(ROWS * A_LOADS); i++)
    held[i] = 0;
  if (depth >= from->b.depth)
    return;
  index_t a_stride = A_VECTOR > 1 ? 1 : from->a_stride;
  global const WEIGHT *b = from->b.values + depth * (DEPTH_VECTOR > 1 ? 1 : from->b_stride);
  UNROLL
  for (int i = 0; i < B_LOADS; i++)
    load_words(held + OF_B(i), b + from->columns[i * COLUMN_VECTOR], B_VECTOR * sizeof(WEIGHT));
  UNROLL
  for (int i = 0; i < ROWS * A_LOADS; i++)
    load_words(held + OF_A(i),
               from->a + (from->rows[i / A_LOADS] + (depth + i % A_LOADS * A_VECTOR) * a_stride),
               A_VECTOR * sizeof(T));
}

INLINE float weight_in(const uint *words, int at) {
#if WEIGHT_BITS == 8
  return byte_value(words[at / 4], at % 4);
#else
  return UNPACK(T, words, at);
#endif
}

INLINE void multiply_step(float sums[ROWS][COLUMNS], const held_step held, const strip_reader *from,
                          index_t depth) {
  UNROLL
  for (int at = 0; at < DEPTH_VECTOR; at++) {
    UNROLL
    for (int i = 0; i < ROWS * COLUMNS; i++) {
      int row = i / COLUMNS, column = i % COLUMNS;
      sums[row][column] +=
          UNPACK(T, held + OF_A(row * A_LOADS + at / A_VECTOR), at % A_VECTOR) *
          weight_in(held + OF_B(column / COLUMN_VECTOR), at + column % COLUMN_VECTOR);
    }
  }
}

/*
 * The steps of gemv/teams for weights of T or int8. These are loaded in vectors of DEPTH_VECTOR
 * along the depth or of COLUMN_VECTOR along the columns: one of the two is 1.
 */
#define B_VECTOR (DEPTH_VECTOR * COLUMN_VECTOR)
#define B_LOADS (COLUMNS / COLUMN_VECTOR)
#define A_LOADS (DEPTH_VECTOR / A_VECTOR)

typedef struct held_step {
  uint a[ROWS][A_LOADS][WORDS(T, A_VECTOR)], b[B_LOADS][WORDS(WEIGHT, B_VECTOR)];
} held_step;

INLINE void fetch_step(held_step *held, const strip_reader *from, index_t depth) {
  *held = (held_step){{{{0}}}};
  if (depth >= from->b.depth)
    return;
  index_t a_stride = A_VECTOR > 1 ? 1 : from->a_stride;
  global const WEIGHT *b = from->b.values + depth * (DEPTH_VECTOR > 1 ? 1 : from->b_stride);
  UNROLL
  for (int i = 0; i < B_LOADS; i++)
    load_words(held->b[i], b + from->columns[i * COLUMN_VECTOR], B_VECTOR * sizeof(WEIGHT));
  UNROLL
  for (int i = 0; i < ROWS * A_LOADS; i++)
    load_words(held->a[i / A_LOADS][i % A_LOADS],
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

INLINE void multiply_step(float sums[ROWS][COLUMNS], const held_step *held,
                          const strip_reader *from, index_t depth) {
  UNROLL
  for (int at = 0; at < DEPTH_VECTOR; at++) {
    UNROLL
    for (int i = 0; i < ROWS * COLUMNS; i++) {
      int row = i / COLUMNS, column = i % COLUMNS;
      sums[row][column] += UNPACK(T, held->a[row][at / A_VECTOR], at % A_VECTOR) *
                           weight_in(held->b[column / COLUMN_VECTOR], at + column % COLUMN_VECTOR);
    }
  }
}

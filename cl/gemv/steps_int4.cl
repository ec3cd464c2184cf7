/*
 * The steps of gemv/teams for int4. A step is a quarter of a pack, whose depths lie in pairs, so
 * four neighbours share a pack. It meets STEP_GROUPS groups, whose scales and zeros apply to whole
 * sums.
 */
#define GROUP_WORDS (PACK_WORDS / STEP_GROUPS)

/* The words of each column, and then the scales and zeros of each group. */
#define OF_COLUMN(column) ((column)*PACK_WORDS)
#define OF_GROUP(group) (OF_COLUMN(COLUMNS) + (group)*WORDS(T, 2 * COLUMNS))
typedef uint held_step[OF_GROUP(STEP_GROUPS)];

/* The true depth of the first weight of the step that counts as beginning at `depth`. */
INLINE index_t first_depth(index_t depth) {
  return (depth & -PACK_DEPTH) + (LOCAL_ID & 3) * 2;
}

INLINE void fetch_step(held_step held, const strip_reader *from, index_t depth) {
  if (depth >= from->b.depth)
    return;
  global const WEIGHT *b = from->b.values + word_offset(&from->b, from->column, first_depth(depth));
  UNROLL
  for (int i = 0; i < COLUMNS; i++)
    load_words(held + OF_COLUMN(i), b + i * 4 * PACK_WORDS, PACK_WORDS * sizeof(uint));
  UNROLL
  for (int i = 0; i < STEP_GROUPS; i++)
    load_words(held + OF_GROUP(i),
               scale_of(&from->b, from->column, first_depth(depth) + i * 32 * GROUP_WORDS),
               2 * COLUMNS * sizeof(T));
}

/* `a` would take more registers than the weights, so it comes from the cache when it is needed. */
INLINE void multiply_step(float sums[ROWS][COLUMNS], const held_step held, const strip_reader *from,
                          index_t depth) {
  if (depth >= from->b.depth)
    return;
  UNROLL
  for (int group = 0; group < STEP_GROUPS; group++) {
    float products[ROWS][COLUMNS] = {{0}}, sums_of_a[ROWS] = {0};
    UNROLL
    for (int i = 0; i < GROUP_WORDS * 4 * ROWS; i++) {
      int row = i % ROWS, pair = group * GROUP_WORDS * 4 + i / ROWS;
      float a[2];
      LOAD(T, a, from->a + (from->rows[row] + first_depth(depth)) + 8 * pair, 2);
      sums_of_a[row] += a[0] + a[1];
      UNROLL
      for (int j = 0; j < 2 * COLUMNS; j++)
        products[row][j / 2] +=
            a[j % 2] * nibble_value(held[OF_COLUMN(j / 2) + pair / 4], pair % 4 + j % 2 * 4);
    }
    UNROLL
    for (int i = 0; i < ROWS * COLUMNS; i++) {
      int row = i / COLUMNS, column = i % COLUMNS;
      sums[row][column] += UNPACK(T, held + OF_GROUP(group), 2 * column) * products[row][column];
      sums[row][column] += UNPACK(T, held + OF_GROUP(group), 2 * column + 1) * sums_of_a[row];
    }
  }
}

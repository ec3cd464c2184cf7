/*
 * Walking down a strip, for every pass. The source is the input, or if BACKWARD the output's
 * gradient. Each row of it is read once, and added to all the rows of the result that it reaches.
 *
 *   CONVOLVES   result += weight * source
 *   CORRELATES  the weight's gradient += factor * source, where the factor is the input, and lies
 *               where the result does
 *   SUMS_BIAS   the bias's gradient += source
 *
 * Which tap joins two elements is known when compiling, so the gaps of a stride cost nothing. The
 * kernel defines SPACE, where the planes lie, LOAD_WORDS and STORE_WORDS for it, and PREFETCH,
 * whether to hide its latency by fetching a step ahead.
 */
#include "common/vectors.cl"
#include "depthwise/filter.cl"

/* Along axis X or Y, a step passes READS elements of the source and WRITES of the result. */
#define READS(A) (BACKWARD ? 1 : STRIDE_##A)
#define WRITES(A) (BACKWARD ? STRIDE_##A : 1)

/* The window of the source that `count` results from `first` on need, and the tap between them. */
#define BEFORE(A) (BACKWARD ? (TAPS_##A - 1 - PADDING_##A) / STRIDE_##A : PADDING_##A)
#define WINDOW_START(A, first) ((int)((uint)(first) / WRITES(A)) * READS(A) - BEFORE(A))
#define WINDOW_SIZE(A, count)                                                                      \
  (BACKWARD ? BEFORE(A) + ((count)-1 + PADDING_##A) / STRIDE_##A + 1                               \
            : ((count)-1) * STRIDE_##A + TAPS_##A)
#define TAP(A, source, result)                                                                     \
  (BACKWARD ? (result) + PADDING_##A - ((source)-BEFORE(A)) * STRIDE_##A                           \
            : (source) - (result)*STRIDE_##A)

/* For how many steps a row of the result is under way. */
#define AGES ((WINDOW_SIZE(Y, WRITES(Y)) + READS(Y) - 1) / READS(Y))

/* A row of the window is read in whole vectors, which start SLACK elements before it. */
#define SLACK (-BEFORE(X) & (SOURCE_VECTOR - 1))
#define WINDOW_COLUMNS WINDOW_SIZE(X, COLUMNS)
#define LINE ((SLACK + WINDOW_COLUMNS + SOURCE_VECTOR - 1) / SOURCE_VECTOR * SOURCE_VECTOR)

/* A plane's element (y, x) is at origin + y * row + x * column. */
typedef struct plane_layout {
  index_t origin, row, column;
} plane_layout;

/* The rows of the result that one step starts. */
typedef struct block {
  float accumulators[WRITES(Y)][COLUMNS], factors[WRITES(Y)][COLUMNS];
} block;

/* Element (y, left + x), written so that the elements of a row share all but one addition. */
#define ELEMENT(plane, layout, y, left, x)                                                         \
  ((SPACE char *)((plane) + ((layout).origin + (y) * (layout).row + (left) * (layout).column)) +   \
   (long)((layout).column * (x)) * (long)sizeof(T))

/* Fetches `count` vectors of a row, from column `left` on. Those outside the plane are 0. */
#define FETCH_LINE(words, count, vector, plane, layout, y, has_row, left, width)                   \
  UNROLL                                                                                           \
  for (int i_ = 0; i_ < (count); i_++) {                                                           \
    UNROLL                                                                                         \
    for (int word_ = 0; word_ < WORDS(T, vector); word_++)                                         \
      (words)[i_][word_] = 0;                                                                      \
    if ((has_row) && (uint)((left) + i_ * (vector)) < (uint)(width))                               \
      LOAD_WORDS((words)[i_], ELEMENT(plane, layout, y, left, (vector) * (i_)),                    \
                 (vector) * sizeof(T));                                                            \
  }

INLINE void write_line(SPACE T *plane, plane_layout layout, int y, int left, int width,
                       const float *values) {
  UNROLL
  for (int x = 0; x < COLUMNS; x += RESULT_VECTOR) {
    uint words[WORDS(T, RESULT_VECTOR)];
    UNROLL
    for (int i = 0; i < WORDS(T, RESULT_VECTOR); i++)
      words[i] = PACK(T, values + x, RESULT_VECTOR, i);
    if (x == 0 || left + x < width)
      STORE_WORDS(ELEMENT(plane, layout, y, left, x), words, RESULT_VECTOR * sizeof(T));
  }
}

/* Adds row `window_row` of a block's window to it. */
INLINE void add_line(block *to, filter *own, const float *line, int window_row) {
  UNROLL
  for (int y = 0; y < WRITES(Y); y++) {
    UNROLL
    for (int from = 0; from < WINDOW_COLUMNS; from++) {
      UNROLL
      for (int x = 0; x < COLUMNS; x++) {
        int down = TAP(Y, window_row, y), across = TAP(X, from, x), tap = down * TAPS_X + across;
        if (down < 0 || down >= TAPS_Y || across < 0 || across >= TAPS_X)
          continue;
        if (CONVOLVES)
          to->accumulators[y][x] += own->weights[tap] * line[SLACK + from];
        if (CORRELATES)
          own->sums[tap] += to->factors[y][x] * line[SLACK + from];
      }
    }
  }
}

/* A strip's planes. No row of the source from `source_end` on is read. */
typedef struct planes {
  SPACE const T *source, *factor;
  SPACE T *result;
  plane_layout source_layout, factor_layout, result_layout;
  int source_end;
} planes;

/* What a step reads, as it lies in memory. */
typedef struct fetched {
  uint lines[READS(Y)][LINE / SOURCE_VECTOR][WORDS(T, SOURCE_VECTOR)];
  uint factors[WRITES(Y)][COLUMNS / RESULT_VECTOR][WORDS(T, RESULT_VECTOR)];
} fetched;

INLINE void fetch_step(fetched *to, depthwise_tiling tiling, strip mine, planes of, int row,
                       int y) {
  UNROLL
  for (int i = 0; i < READS(Y); i++)
    FETCH_LINE(to->lines[i], LINE / SOURCE_VECTOR, SOURCE_VECTOR, of.source, of.source_layout,
               y + i, (uint)(y + i) < (uint)of.source_end, WINDOW_START(X, mine.left) - SLACK,
               tiling.source_width)
  UNROLL
  for (int i = 0; i < WRITES(Y); i++)
    FETCH_LINE(to->factors[i], COLUMNS / RESULT_VECTOR, RESULT_VECTOR, of.factor, of.factor_layout,
               mine.top + row + i, CORRELATES && row + i < mine.rows, mine.left, tiling.width)
}

INLINE void unpack_step(const fetched *from, float bias, float (*lines)[LINE], block *fresh) {
  UNROLL
  for (int i = 0; i < READS(Y) * LINE; i++)
    lines[i / LINE][i % LINE] =
        UNPACK(T, from->lines[i / LINE][i % LINE / SOURCE_VECTOR], i % SOURCE_VECTOR);
  UNROLL
  for (int i = 0; i < WRITES(Y) * COLUMNS; i++) {
    int y = i / COLUMNS, x = i % COLUMNS;
    fresh->accumulators[y][x] = bias;
    fresh->factors[y][x] = UNPACK(T, from->factors[y][x / RESULT_VECTOR], x % RESULT_VECTOR);
  }
}

/* The bounds are those of a full strip, so that a group's work-items branch together. */
INLINE bool within_strip(depthwise_tiling tiling, int row) {
  return (uint)row < (uint)tiling.strip_rows;
}

INLINE void walk_strip(depthwise_tiling tiling, strip mine, filter *own, planes of) {
  int y = WINDOW_START(Y, mine.top);
  block blocks[1 + AGES] = {0}; /* The one that starts, then the others by age. */
  fetched next;
  if (PREFETCH)
    fetch_step(&next, tiling, mine, of, 0, y);
  NO_UNROLL
  for (int row = 0; row < tiling.strip_rows + (AGES - 1) * WRITES(Y);
       row += WRITES(Y), y += READS(Y)) {
    float lines[READS(Y)][LINE];
    if (!PREFETCH)
      fetch_step(&next, tiling, mine, of, row, y);
    unpack_step(&next, own->bias, lines, &blocks[0]);
    if (PREFETCH)
      fetch_step(&next, tiling, mine, of, row + WRITES(Y), y + READS(Y));

    /* The bias gradient takes the elements that lie where the strip does. */
    if (SUMS_BIAS && within_strip(tiling, row - BEFORE(Y) * STRIDE_Y)) {
      UNROLL
      for (int x = 0; x < COLUMNS / STRIDE_X; x++)
        own->sums[TAPS] += lines[0][SLACK + BEFORE(X) + x];
    }

    UNROLL
    for (int age = AGES - 1; age >= 0; age--)
      if (!SKIPS || within_strip(tiling, row - age * WRITES(Y))) {
        blocks[age + 1] = blocks[age];
        UNROLL
        for (int i = 0; i < READS(Y); i++)
          add_line(&blocks[age + 1], own, lines[i], age * READS(Y) + i);
      }

    UNROLL
    for (int i = 0; i < WRITES(Y); i++) {
      int done = row - (AGES - 1) * WRITES(Y) + i;
      if (CONVOLVES && (uint)done < (uint)mine.rows)
        write_line(of.result, of.result_layout, mine.top + done, mine.left, tiling.width,
                   blocks[AGES].accumulators[i]);
    }
  }
}

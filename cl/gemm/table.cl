/*
 * How the sums of matrix units leave: scaled, shifted and rounded into a table in local memory, and
 * from there in whole rows. Nothing here is specialised, since each variant would cost a build.
 */
#include "arch/matrix.cl"
#include "gemm/tile.cl"

/* The tile's rows, and then its columns. */
#define HEADINGS (TILE_ROWS + TILE_COLUMNS)
#define OWN_HEADINGS ((HEADINGS + MULTIPLIERS - 1) / MULTIPLIERS)

typedef struct tile_table {
  T values[TILE_ROWS][TILE_COLUMNS + 8]; /* The padding spreads a column over the banks. */
  float shifts[HEADINGS];
  index_t offsets[HEADINGS]; /* In `out`. */
} tile_table;

/* Whether the bias varies along this heading's axis alone. A single number goes with the rows. */
INLINE bool takes_bias(const gemm_problem *problem, int heading) {
  bool by_row = problem->bias.column == 0;
  return heading < TILE_ROWS ? by_row : !by_row && problem->bias.row == 0;
}

/* The bias is fetched early, to hide its latency. */
INLINE void fetch_bias(T *held, global const T *bias, const gemm_problem *problem,
                       tile_place tile) {
  index_t down = problem->bias.row, across = problem->bias.column;
  UNROLL
  for (int i = 0; i < OWN_HEADINGS; i++) {
    int heading = i * MULTIPLIERS + LOCAL_ID;
    index_t row = tile.row + heading, column = tile.column + heading - TILE_ROWS;
    bool wanted = takes_bias(problem, heading) &&
                  (heading < TILE_ROWS ? row < problem->rows : column < problem->columns);
    held[i] = bias && wanted
                  ? bias[tile.batch * (index_t)problem->bias.batch + row * down + column * across]
                  : 0;
  }
}

INLINE void write_headings(local tile_table *table, const T *bias, float beta,
                           const gemm_problem *problem, tile_place tile) {
  UNROLL
  for (int i = 0; i < OWN_HEADINGS; i++) {
    int heading = i * MULTIPLIERS + LOCAL_ID;
    if (heading >= HEADINGS)
      continue;
    table->shifts[heading] = takes_bias(problem, heading) ? beta * WIDEN(T, bias[i]) : 0;
    table->offsets[heading] =
        heading < TILE_ROWS ? offset_on(&problem->out.rows, tile.row + heading)
                            : offset_on(&problem->out.columns, tile.column + heading - TILE_ROWS);
  }
}

INLINE void scale_and_shift(float *sums, local const tile_table *table, float alpha) {
  UNROLL
  for (int i = 0; i < SUMS; i++) {
    uint2 place = run_place(i / SUM_RUN);
    sums[i] = alpha * sums[i] +
              (table->shifts[place.x] + table->shifts[TILE_ROWS + place.y + i % SUM_RUN]);
  }
}

INLINE void write_sums(local tile_table *table, float *sums, bool has_bias, float alpha) {
  if (has_bias || alpha != 1)
    scale_and_shift(sums, table, alpha);
  UNROLL
  for (int run = 0; run < SUMS / SUM_RUN; run++) {
    uint2 place = run_place(run);
    uint words[WORDS(T, SUM_RUN)];
    UNROLL
    for (int i = 0; i < WORDS(T, SUM_RUN); i++)
      words[i] = PACK(T, sums + run * SUM_RUN, SUM_RUN, i);
    store_local_words(&table->values[place.x][place.y], words, SUM_RUN * sizeof(T));
  }
}

/* The work-items cover a panel's width in several rows, and each takes four rows at a time. */
INLINE void store_vectors(global T *out, local const tile_table *table, int rows, int columns,
                          int left, int vector) {
  int step = MULTIPLIERS * vector / 64, column = left + (uint)LOCAL_ID * vector % 64;
  if (column >= columns)
    return;
  index_t column_offset = table->offsets[TILE_ROWS + column];
  NO_UNROLL
  for (int row = (uint)LOCAL_ID * vector / 64; row < rows; row += 4 * step) {
    uint words[4][4];
    index_t offsets[4];
    UNROLL
    for (int i = 0; i < 4; i++) {
      load_local_words(words[i], &table->values[row + i * step][column], vector * sizeof(T));
      offsets[i] = table->offsets[row + i * step] + column_offset;
    }
    UNROLL
    for (int i = 0; i < 4; i++)
      if (row + i * step < rows)
        store_words(out + offsets[i], words[i], vector * sizeof(T));
  }
}

/* Stores the table's 64 columns from `left` on. */
INLINE void store_panel(global T *out, local const tile_table *table, const gemm_problem *problem,
                        tile_place tile, int left) {
  int rows = min((index_t)problem->rows - tile.row, (index_t)TILE_ROWS);
  int columns = min((index_t)problem->columns - tile.column, (index_t)TILE_COLUMNS);
  out += tile.batch * (index_t)problem->out.batch_stride;
  /* In a loop, Intel's compiler would keep the vectors in memory. */
  if (problem->out_vector == 8)
    store_vectors(out, table, rows, columns, left, 8);
  else if (problem->out_vector == 4)
    store_vectors(out, table, rows, columns, left, 4);
  else if (problem->out_vector == 2)
    store_vectors(out, table, rows, columns, left, 2);
  else
    store_vectors(out, table, rows, columns, left, 1);
}

/* The sums of a split leave as they are. */
INLINE void store_partials(global float *partials, const float *sums, const gemm_problem *problem,
                           tile_place tile) {
  uint2 first = run_place(0);
  UNROLL
  for (int run = 0; run < SUMS / SUM_RUN; run++) {
    uint2 place = run_place(run);
    global float *to =
        partial_at(partials, problem, tile, place.x, first.y) + (int)(place.y - first.y);
    if (tile.row + (int)place.x < (index_t)problem->rows)
      STORE(f32, to, sums + run * SUM_RUN, SUM_RUN);
  }
}

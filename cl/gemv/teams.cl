/*
 * Products of few rows on a GPU. A team of work-items shares a strip, and each sums every so many
 * steps of the depth straight from memory. A step is DEPTH_VECTOR deep. `b` is loaded in vectors of
 * DEPTH_VECTOR along the depth or of COLUMN_VECTOR along the columns: one of the two is 1.
 */
#include "gemv/strip.cl"

#define B_VECTOR (DEPTH_VECTOR * COLUMN_VECTOR)
#define B_LOADS (COLUMNS / COLUMN_VECTOR)
#define A_LOADS (DEPTH_VECTOR / A_VECTOR)

/* Where a work-item's lines of the factors begin. Those past the edge repeat it. */
typedef struct lines {
  index_t a[ROWS], b[B_LOADS];
} lines;

typedef struct held_step {
  uint a[ROWS][A_LOADS][WORDS(T, A_VECTOR)], b[B_LOADS][WORDS(T, B_VECTOR)];
} held_step;

INLINE void fetch_step(held_step *held, global const T *a, global const T *b,
                       const gemv_problem *problem, const lines *from, index_t depth) {
  *held = (held_step){{{{0}}}};
  if (depth >= (index_t)problem->depth)
    return;
  index_t a_stride = A_VECTOR > 1 ? 1 : problem->a.column;
  b += depth * (DEPTH_VECTOR > 1 ? 1 : (index_t)problem->b.row);
  UNROLL
  for (int i = 0; i < B_LOADS; i++)
    load_words(held->b[i], b + from->b[i], B_VECTOR * sizeof(T));
  UNROLL
  for (int i = 0; i < ROWS * A_LOADS; i++)
    load_words(held->a[i / A_LOADS][i % A_LOADS],
               a + (from->a[i / A_LOADS] + (depth + i % A_LOADS * A_VECTOR) * a_stride),
               A_VECTOR * sizeof(T));
}

INLINE void multiply_step(float sums[ROWS][COLUMNS], const held_step *held) {
  UNROLL
  for (int at = 0; at < DEPTH_VECTOR; at++) {
    UNROLL
    for (int i = 0; i < ROWS * COLUMNS; i++) {
      int row = i / COLUMNS, column = i % COLUMNS;
      sums[row][column] += UNPACK(T, held->a[row][at / A_VECTOR], at % A_VECTOR) *
                           UNPACK(T, held->b[column / COLUMN_VECTOR], at + column % COLUMN_VECTOR);
    }
  }
}

/* Spreads accesses that are a power of two apart over the banks. */
#define PADDED(at) ((at) + (at) / 32)

KERNEL gemv_teams(gemv_problem problem, INPUT(T, a), INPUT(T, b), RESULT_PARAMETERS) {
  local float shares[PADDED(COLUMNS * GROUP)], folded[ROWS][GROUP];
  uint item = LOCAL_ID, team = 1 << problem.team_bits, teams = GROUP >> problem.team_bits;
  uint member = problem.team_is_dense ? item & (team - 1) : item >> (31 - clz(teams));
  uint own_team = problem.team_is_dense ? item >> problem.team_bits : item & (teams - 1);
  index_t first_strip = GROUP_ID, top = take_digit(&first_strip, problem.blocks) * ROWS;
  index_t rows = problem.rows, columns = problem.columns, all_strips = problem.all_strips;
  first_strip *= teams;

  strip_place place;
  place_strip(&place, &problem, min(first_strip + (int)own_team, all_strips - 1));
  lines from;
  UNROLL
  for (int i = 0; i < ROWS; i++)
    from.a[i] = offset_in(problem.a, place.matrix, min(top + i, rows - 1), 0);
  UNROLL
  for (int i = 0; i < B_LOADS; i++)
    from.b[i] =
        offset_in(problem.b, place.matrix, 0, min(place.column + i * COLUMN_VECTOR, columns - 1));
  OPEN(a), OPEN(b);

  /* AHEAD steps are fetched a turn before their use, so that no compiler spreads their loads. */
  float sums[ROWS][COLUMNS] = {{0}};
  held_step held[AHEAD];
  index_t depth = member * DEPTH_VECTOR, pace = team * DEPTH_VECTOR;
  UNROLL
  for (int i = 0; i < AHEAD; i++)
    fetch_step(&held[i], a, b, &problem, &from, depth + i * pace);
  NO_UNROLL
  while (depth < (index_t)problem.depth) {
    depth += AHEAD * pace;
    UNROLL
    for (int i = 0; i < AHEAD; i++) {
      multiply_step(sums, &held[i]);
      fetch_step(&held[i], a, b, &problem, &from, depth + i * pace);
    }
  }

  /* A row's shares are [member][column of the group]. All work-items fold them to GROUP. */
  uint width = teams * COLUMNS;
  UNROLL
  for (int row = 0; row < ROWS; row++) {
    UNROLL
    for (int i = 0; i < COLUMNS; i++)
      shares[PADDED(member * width + own_team * COLUMNS + i)] = sums[row][i];
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    UNROLL
    for (int i = 0; i < COLUMNS; i++)
      sum += shares[PADDED(item + i * GROUP)];
    folded[row][item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint i = item; i < ROWS * width; i += GROUP) {
    uint row = i >> (31 - clz(width)), across = i & (width - 1);
    float sum = 0;
#pragma unroll 8
    for (uint part = 0; part < team / COLUMNS; part++)
      sum += folded[row][part * width + across];
    index_t strip = first_strip + (int)(across / COLUMNS);
    place_strip(&place, &problem, strip);
    index_t column = place.column + (int)(across % COLUMNS), down = top + (int)row;
    if (strip < all_strips && column < columns && down < rows)
      WRITE_RESULT(place.matrix, down, column, sum);
  }
}

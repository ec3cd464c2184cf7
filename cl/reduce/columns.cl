/*
 * A reduction down columns: a group takes a strip that is LANES vectors wide, or a part of its
 * rows. TEAM work-items share each vector of columns, and meet in local memory at the end.
 */
#include "reduce/results.cl"
#include "reduce/terms.cl"

#define LANES (GROUP / TEAM)

/* At the end the work-items regroup, so that FINISHERS neighbours share a single column. */
#define FINISHERS (TEAM > VECTOR ? TEAM / VECTOR : 1)

/* The paddings spread the writers, and the readers, over the banks. */
#define LANE_PITCH (TEAM + 32 / LANES)
#define TILE_PITCH (LANES * LANE_PITCH + FINISHERS % 32)

KERNEL reduce_columns(WALK(KEPT_RANK) kept_walk, WALK(ROW_RANK) row_walk, long rows,
                      divisor groups_across TERM_INPUTS, RESULTS) {
  index_t part = SPLIT ? GROUP_ID : 0, strip = SPLIT ? take_digit(&part, groups_across) : GROUP_ID;
  int lane = LOCAL_ID & (LANES - 1), member = (uint)LOCAL_ID / LANES;
  index_t left = strip * LANES * VECTOR, column = left + lane * VECTOR;
  index_t read = min(column, (index_t)results - VECTOR); /* Spare lanes repeat the last. */
  index_t origin = OFFSET_OF(kept_walk, read);

  state own[VECTOR];
  UNROLL
  for (int i = 0; i < VECTOR; i++)
    own[i] = identity();
  NO_UNROLL
  for (index_t first = part * STEPS * TEAM + member; first < (index_t)rows;
       first += PARTS * STEPS * TEAM) {
    HOLD_TERMS
    UNROLL
    for (int step = 0; step < STEPS; step++) {
      index_t row = min(first + step * TEAM, (index_t)rows - 1);
      FETCH_TERMS(step, origin + OFFSET_OF(row_walk, row), row * (index_t)results + read);
    }
    UNROLL
    for (int step = 0; step < STEPS; step++) {
      index_t row = first + step * TEAM;
      UNROLL
      for (int i = 0; i < VECTOR; i++) {
        MAKE_TERM(step, i);
        state taken = take(own[i], term, row);
        own[i] = row < (index_t)rows ? taken : own[i];
      }
      if (row < (index_t)rows && column < (index_t)results)
        PUT_TERMS(row * (index_t)results + column);
    }
  }

#if STORES_VECTORS
  if (column < (index_t)results)
    DELIVER_VECTOR(own, column, VECTOR);
#else
  local state tile[VECTOR][TILE_PITCH], scratch[TEAM_SCRATCH];
  UNROLL
  for (int i = 0; i < VECTOR; i++)
    tile[i][lane * LANE_PITCH + member] = own[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  int finisher = LOCAL_ID & (FINISHERS - 1);
  for (int pass = 0; pass < VECTOR * FINISHERS / TEAM; pass++) {
    uint place = (uint)(pass * GROUP + LOCAL_ID) / FINISHERS;
    local const state *shares = &tile[place % VECTOR][place / VECTOR * LANE_PITCH + finisher];
    state all = shares[0];
    UNROLL
    for (int i = FINISHERS; i < TEAM; i += FINISHERS)
      all = combine(all, shares[i]);
    all = combine_team(all, FINISHERS, scratch);
    if (finisher == 0 && left + (int)place < (index_t)results)
      DELIVER(all, left + (int)place, part);
  }
#endif
}

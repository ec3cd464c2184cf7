/*
 * A reduction along rows: a team takes the rows of one result, or a part of them, vector by vector.
 * RAGGED rows may begin and end anywhere: they are read as the aligned vectors that cover them.
 * Then a tensor is packed, or is the same for all of a result's terms.
 */
#include "reduce/results.cl"
#include "reduce/terms.cl"

/*
 * `along` is a row, and `row_walk` finds a result's rows, which take `loads` vectors in all.
 * The tensor begins `skew` elements after the aligned address that the kernel gets.
 */
KERNEL reduce_rows(WALK(KEPT_RANK) kept_walk, WALK(ROW_RANK) row_walk, axis along,
                   divisor row_vectors, long loads, long skew, long team_bits,
                   divisor groups_across TERM_INPUTS, RESULTS) {
  local state scratch[TEAM_SCRATCH];
  index_t part = SPLIT ? GROUP_ID : 0, group = SPLIT ? take_digit(&part, groups_across) : GROUP_ID;
  const int team = TEAM_SIZE;
  index_t result = group * (GROUP / TEAM_SIZE) + (uint)LOCAL_ID / TEAM_SIZE,
          length = along.size.value;
  index_t read = min(result, (index_t)results - 1); /* Spare teams repeat the last. */
  index_t origin = (index_t)skew + OFFSET_OF(kept_walk, read);
  int member = LOCAL_ID & (team - 1);

  state own = identity();
  NO_UNROLL
  for (index_t first = part * STEPS * team + member; first < (index_t)loads;
       first += PARTS * STEPS * team) {
    HOLD_TERMS
    index_t columns[STEPS]; /* Of each vector's first element. */
    UNROLL
    for (int step = 0; step < STEPS; step++) {
      index_t load = first + step * team, row = ONE_ROW ? 0 : min(load, (index_t)loads - 1);
      index_t vector = ONE_ROW ? load : take_digit(&row, row_vectors);
      index_t start = origin + OFFSET_OF(row_walk, row), lead = RAGGED ? start & (VECTOR - 1) : 0;
      columns[step] = ONE_ROW || load < (index_t)loads ? vector * VECTOR - lead : length;
      index_t within = min(vector * VECTOR, (lead + length - 1) & -VECTOR);
      FETCH_TERMS(step, start - lead + (VECTOR > 1 ? within : within * (index_t)along.stride),
                  (read * (index_t)loads + min(load, (index_t)loads - 1)) * VECTOR);
    }
    UNROLL
    for (int step = 0; step < STEPS; step++) {
      index_t column = columns[step];
      uint within_row = (1U << (int)clamp(length - column, (index_t)0, (index_t)VECTOR)) -
                        (1U << (int)max(-column, (index_t)0)); /* A bit for each element. */
      UNROLL
      for (int i = 0; i < VECTOR; i++)
        if (RAGGED ? within_row >> i & 1 : column < length) {
          MAKE_TERM(step, i);
          own = take(own, term, column + i);
        }
      if (column < length && result < (index_t)results)
        PUT_TERMS((read * (index_t)loads + first + step * team) * VECTOR);
    }
  }

  own = combine_team(own, team, scratch);
  if (member == 0 && result < (index_t)results)
    DELIVER(own, result, part);
}

/* The end of a split reduction: a team combines the parts of one result, in a fixed order. */
#include "reduce/results.cl"

KERNEL reduce_finish(INPUT(state, partials), long parts, long team_bits, RESULTS) {
  local state scratch[TEAM_SCRATCH];
  const int team = TEAM_SIZE;
  index_t result = GROUP_ID * (GROUP / TEAM_SIZE) + (uint)LOCAL_ID / TEAM_SIZE;
  int member = LOCAL_ID & (team - 1);
  partials += min(result, (index_t)results - 1) * parts;

  state own = identity();
  NO_UNROLL
  for (index_t first = member; first < (index_t)parts; first += STEPS * team) {
    state loaded[STEPS];
    UNROLL
    for (int step = 0; step < STEPS; step++)
      loaded[step] = partials[min(first + step * team, (index_t)parts - 1)];
    UNROLL
    for (int step = 0; step < STEPS; step++)
      own = combine(own, first + step * team < (index_t)parts ? loaded[step] : identity());
  }

  own = combine_team(own, team, scratch);
  if (member == 0 && result < (index_t)results)
    DELIVER(own, result, 0);
}

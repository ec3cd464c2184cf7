/* The end of a split reduction: a team combines the parts of one result, in a fixed order. */
#include "reduce/results.cl"

KERNEL reduce_finish(INPUT(state, partials), long parts, RESULTS) {
  local state scratch[TEAM_SCRATCH];
  index_t result = GROUP_ID * (GROUP / TEAM) + (uint)LOCAL_ID / TEAM;
  int member = LOCAL_ID & (TEAM - 1);
  partials += min(result, (index_t)results - 1) * parts;

  state own = identity();
  NO_UNROLL
  for (index_t first = member; first < (index_t)parts; first += STEPS * TEAM) {
    state loaded[STEPS];
    UNROLL
    for (int step = 0; step < STEPS; step++)
      loaded[step] = partials[min(first + step * TEAM, (index_t)parts - 1)];
    UNROLL
    for (int step = 0; step < STEPS; step++)
      own = combine(own, first + step * TEAM < (index_t)parts ? loaded[step] : identity());
  }

  own = combine_team(own, TEAM, scratch);
  if (member == 0 && result < (index_t)results)
    DELIVER(own, result, 0);
}

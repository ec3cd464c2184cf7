/*
 * Sorting runs by comparing all pairs, which needs no passes: an entry's place is the number of
 * those that precede it. A team places BATCH entries. They are the k that were CHOSEN, or the line.
 */
#include "arch/team.cl"
#include "topk/places.cl"

#if CHOSEN
#define ENTRY(at) chosen[line * task.k + (at)]
#else
#define ENTRY(at) ((entry){key_of(ALONG(in, at), task), at})
#endif

typedef struct {
  int of[BATCH];
} ranks;

INLINE ranks add_ranks(ranks a, ranks b) {
  UNROLL
  for (int i = 0; i < BATCH; i++)
    a.of[i] += b.of[i];
  return a;
}

DEFINE_TEAM_REDUCTION(team_ranks, ranks, add_ranks)

KERNEL topk_rank(SOURCE, INPUT(entry, chosen), divisor run, divisor batches, PLACES) {
  local ranks scratch[TEAM_SCRATCH];
  index_t team = GROUP_ID * (GROUP / TEAM) + (uint)LOCAL_ID / TEAM;
  index_t first = take_digit(&team, batches) * BATCH, line = min(team, (index_t)task.lines - 1);
  index_t start = divide(first, run) * (index_t)run.value;
  index_t end = min(start + run.value, CHOSEN ? task.k : task.length);
  int member = LOCAL_ID & (TEAM - 1);
  OPEN_LINE(in, line);
  OPEN_PLACES(line);

  entry own[BATCH];
  UNROLL
  for (int i = 0; i < BATCH; i++)
    own[i] = ENTRY(min(first + i, end - 1));
  ranks preceding = {{0}};
  for (index_t at = start + member; at < end; at += TEAM) {
    entry other = ENTRY(at);
    UNROLL
    for (int i = 0; i < BATCH; i++)
      preceding.of[i] += precedes(other, own[i]);
  }
  preceding = team_ranks(preceding, TEAM, scratch);

  UNROLL
  for (int i = 0; i < BATCH; i++) {
    index_t place = start + preceding.of[i];
    if (member == i % TEAM && team == line && first + i < end && place < task.k)
      PLACE(place, own[i]);
  }
}

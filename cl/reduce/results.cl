/* Writing results, and combining the parts of a reduction that is split. */
#include "arch/team.cl"
#include "arch/tickets.cl"
#include "common/walk.cl"
#include "reduce/reducers.cl"

DEFINE_TEAM_REDUCTION(combine_team, state, combine)

INLINE real finished(state all, real p) {
  real total = TOTAL_OF(all);
  return FINISH;
}

#ifdef SECOND
#define SECOND_RESULT , OUTPUT(SECOND, second), WALK(SECOND_RANK) second_walk
#define WRITE_SECOND(all, result)                                                                  \
  WRITE(SECOND, second + second_offset + OFFSET_OF(second_walk, result), SECOND_OF(all))
#else
#define SECOND_RESULT
#define WRITE_SECOND(all, result)
#endif

/* A kernel's last parameters. `partials` has `parts` states for each result. */
#define RESULTS                                                                                    \
  long results, long parts, OUTPUT(state, partials), TICKETS, long repeats, real p,                \
      OUTPUT(OUT, out), WALK(OUT_RANK) out_walk SECOND_RESULT

#define WRITE_RESULT(all, result)                                                                  \
  do {                                                                                             \
    WRITE(OUT, out + out_offset + OFFSET_OF(out_walk, result), finished(repeat(all, repeats), p)); \
    WRITE_SECOND(all, result);                                                                     \
  } while (0)

/* Where a team's state goes. */
#if SPLIT
#define PARTS ((index_t)parts)
#define DELIVER(partial, result, part) partials[(result)*PARTS + (part)] = (partial)
#else
#define PARTS 1
#define DELIVER(all, result, part) WRITE_RESULT(all, result)
#endif

/* A team's combination of `parts` states, in a fixed order. */
INLINE state combine_parts(global const state *partials, index_t parts, int team,
                           local state *scratch) {
  enum { IN_FLIGHT = sizeof(state) > 4 ? 4 : 8 };
  state own = identity();
  NO_UNROLL
  for (index_t first = LOCAL_ID & (team - 1); first < parts; first += IN_FLIGHT * team) {
    state loaded[IN_FLIGHT];
    UNROLL
    for (int i = 0; i < IN_FLIGHT; i++)
      loaded[i] = partials[min(first + i * team, parts - 1)];
    UNROLL
    for (int i = 0; i < IN_FLIGHT; i++)
      own = combine(own, first + i * team < parts ? loaded[i] : identity());
  }
  return combine_team(own, team, scratch);
}

/* The group finishes the `block`th run of `width` results, a constant power of two. */
#define FINISH_BLOCK(block, width, scratch)                                                        \
  for (int done_ = 0; done_ < (width); done_ += GROUP) {                                           \
    enum { SHARERS = (width) < GROUP ? GROUP / (width) : 1 };                                      \
    index_t result_ = (block) * (width) + done_ + (uint)LOCAL_ID / SHARERS;                        \
    state all_ = combine_parts(partials + min(result_, (index_t)results - 1) * parts, parts,       \
                               SHARERS, scratch);                                                  \
    if (LOCAL_ID % SHARERS == 0 && result_ < (index_t)results)                                     \
      WRITE_RESULT(all_, result_);                                                                 \
  }

/* The end of a kernel that delivered a block's states. Without tickets reduce/finish follows. */
#if TICKETED
#define FINISH_IF_LAST(block, width, scratch)                                                      \
  local uint taken_;                                                                               \
  if (is_last_group(tickets + (block), parts, &taken_))                                            \
  FINISH_BLOCK(block, width, scratch)
#else
#define FINISH_IF_LAST(block, width, scratch)
#endif

/*
 * Where a team's state goes: into the results, or, if the reduction is SPLIT into parts, into
 * scratch memory for reduce/finish.
 */
#include "arch/divide_sqrt.cl"
#include "arch/team.cl"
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

/* RESULTS is a kernel's last parameters. */
#if SPLIT
#define RESULTS long results, long parts, real p, OUTPUT(state, partials)
#define PARTS ((index_t)parts)
#define DELIVER(partial, result, part) partials[(result)*PARTS + (part)] = (partial)
#else
#define RESULTS                                                                                    \
  long results, long repeats, real p, OUTPUT(OUT, out), WALK(OUT_RANK) out_walk SECOND_RESULT
#define PARTS 1
#define DELIVER(all, result, part)                                                                 \
  do {                                                                                             \
    WRITE(OUT, out + out_offset + OFFSET_OF(out_walk, result), finished(repeat(all, repeats), p)); \
    WRITE_SECOND(all, result);                                                                     \
  } while (0)
#endif

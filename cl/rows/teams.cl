/*
 * The teams of a row kernel's group, and their reductions. A team is consecutive work-items, unless
 * INTERLEAVED: then neighbours take neighbouring rows, which suits rows that run across memory.
 * It has TEAM members, or with ANY_TEAM as many as the launch says, up to TEAM.
 */
#include "arch/math.cl"
#include "arch/team.cl"
#include "common/dtypes.cl"

#define TEAM_SIZE(layout) (ANY_TEAM ? 1U << (int)(layout).team_bits : TEAM)
#define TEAMS(size) (GROUP / (size))
#define MEMBER(size) (int)(INTERLEAVED ? (uint)LOCAL_ID / TEAMS(size) : (uint)LOCAL_ID % (size))
#define TEAM_ID(size) (int)(INTERLEAVED ? (uint)LOCAL_ID % TEAMS(size) : (uint)LOCAL_ID / (size))

#if SAME_DTYPE(T, f64)
typedef double real;
typedef double2 real2;
#define LOWEST (-DBL_MAX)
#define EXP(x) exp(x)
#else
typedef float real;
typedef float2 real2;
#define LOWEST (-FLT_MAX)
#define EXP(x) quick_exp2((x)*M_LOG2E_F)
#endif

/* The real2 elements of local memory that the reductions need. */
#define ROW_SCRATCH (TEAM_SCRATCH + INTERLEAVED * (GROUP + TEAMS(ANY_TEAM ? 2 : TEAM)))

/* Interleaved teams first trade places, through rows that have one more place for the result. */
#define DEFINE_ROW_REDUCTION(name, type, combine)                                                  \
  DEFINE_TEAM_REDUCTION(name##_in_team, type, combine)                                             \
  INLINE type name(type value, uint team, local real2 *scratch) {                                  \
    if (!INTERLEAVED || team == 1)                                                                 \
      return name##_in_team(value, team, (local type *)scratch);                                   \
    local real2 *own = scratch + TEAM_SCRATCH + TEAM_ID(team) * (team + 1);                        \
    local real2 *traded = scratch + TEAM_SCRATCH + (uint)LOCAL_ID / team * (team + 1);             \
    uint member = (uint)LOCAL_ID % team;                                                           \
    *(local type *)&own[MEMBER(team)] = value;                                                     \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    value = name##_in_team(*(local type *)&traded[member], team, (local type *)scratch);           \
    if (member == 0)                                                                               \
      *(local type *)&traded[team] = value;                                                        \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    return *(local type *)&own[team];                                                              \
  }

#define PLUS(x, y) ((x) + (y))
DEFINE_ROW_REDUCTION(row_max, real, fmax)
DEFINE_ROW_REDUCTION(row_sum, real, PLUS)
DEFINE_ROW_REDUCTION(row_sums, real2, PLUS)

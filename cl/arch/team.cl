/*
 * Combining a value across a team: `team` consecutive work-items, a constant power of two up to
 * GROUP. DEFINE_TEAM_REDUCTION(name, type, combine) defines
 *
 *   type name(type value, int team, local type *scratch)
 *
 * for a type of whole words and a commutative `type combine(type, type)`. Every work-item of the
 * group must call it, and gets its team's result, combined in a fixed order. `scratch` has
 * TEAM_SCRATCH elements, and is free again on return.
 */
#include "common/base.cl"

#if HAS_PTX && GROUP >= 32

#define TEAM_SCRATCH (GROUP / 32)

INLINE uint exchange_word(uint word, int distance) {
  __asm__ volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(distance));
  return word;
}

#define DEFINE_TEAM_REDUCTION(name, type, combine)                                                 \
  INLINE type name##_in_warp(type value, int lanes) {                                              \
    UNROLL                                                                                         \
    for (int step = 0; step < 5; step++) {                                                         \
      union {                                                                                      \
        type whole;                                                                                \
        uint words[sizeof(type) / 4];                                                              \
      } other = {value};                                                                           \
      if (1 << step >= lanes)                                                                      \
        break;                                                                                     \
      UNROLL                                                                                       \
      for (int i = 0; i < (int)sizeof(type) / 4; i++)                                              \
        other.words[i] = exchange_word(other.words[i], 1 << step);                                 \
      value = combine(value, other.whole);                                                         \
    }                                                                                              \
    return value;                                                                                  \
  }                                                                                                \
  INLINE type name(type value, int team, local type *scratch) {                                    \
    value = name##_in_warp(value, team);                                                           \
    if (team <= 32)                                                                                \
      return value;                                                                                \
    uint item = LOCAL_ID, warps = team / 32;                                                       \
    if (item % 32 == 0)                                                                            \
      scratch[item / 32] = value;                                                                  \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    value = scratch[item / team * warps + item % warps];                                           \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    return name##_in_warp(value, warps);                                                           \
  }

#else

#define TEAM_SCRATCH GROUP

/* Two rounds of about the square root each: barriers cost more than the reads that they save. */
#define DEFINE_TEAM_REDUCTION(name, type, combine)                                                 \
  INLINE type name(type value, int team, local type *scratch) {                                    \
    if (team == 1)                                                                                 \
      return value;                                                                                \
    int member = LOCAL_ID & (team - 1), leaders = team > 128  ? 16                                 \
                                                  : team > 16 ? 8                                  \
                                                  : team > 4  ? 4                                  \
                                                              : team;                               \
    scratch += LOCAL_ID - member;                                                                  \
    scratch[member] = value;                                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    if (member < leaders && leaders < team) {                                                      \
      for (int i = 1; i < team / leaders; i++)                                                     \
        value = combine(value, scratch[member + i * leaders]);                                     \
      scratch[member] = value;                                                                     \
    }                                                                                              \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    value = scratch[0];                                                                            \
    for (int i = 1; i < leaders; i++)                                                              \
      value = combine(value, scratch[i]);                                                          \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                  \
    return value;                                                                                  \
  }

#endif

/* Prefix sums across a team of consecutive work-items. A kernel declares `summand` first. */
#include "common/base.cl"

/* A kernel may put another operation in the place of addition. */
#ifndef PLUS
#define PLUS(a, b) ((a) + (b))
#define NOTHING 0
#endif

#define PREFIX_BLOCK 16
#define PREFIX_SCRATCH (GROUP + GROUP / PREFIX_BLOCK + 1)

typedef struct {
  summand before; /* Of the members that precede the caller. */
  summand total;
} prefix;

/* The whole group must call it, with a constant power of two. Calls may share one `scratch`. */
INLINE prefix team_prefix(summand own, int team, local summand *scratch) {
  prefix sums = {NOTHING, own};
  if (team == 1)
    return sums;
  int block = min(team, PREFIX_BLOCK), item = LOCAL_ID, first_block = (item & -team) / block;
  local summand *block_sums = scratch + GROUP;
  scratch[item] = own;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = 0; i < block; i++)
    sums.before = PLUS(sums.before, i < item % block ? scratch[(item & -block) + i] : NOTHING);
  if (item % block == block - 1)
    block_sums[item / block] = PLUS(sums.before, own);
  barrier(CLK_LOCAL_MEM_FENCE);
  sums.total = NOTHING;
  for (int i = 0; i < team / block; i++) {
    summand sum = block_sums[first_block + i];
    sums.before = PLUS(sums.before, first_block + i < item / block ? sum : NOTHING);
    sums.total = PLUS(sums.total, sum);
  }
  return sums;
}

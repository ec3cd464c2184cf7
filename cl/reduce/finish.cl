/* The second pass of a split reduction: each group combines the parts of WIDTH results. */
#include "reduce/results.cl"

KERNEL reduce_finish(RESULTS) {
  local state scratch[TEAM_SCRATCH];
  FINISH_BLOCK(GROUP_ID, WIDTH, scratch)
}

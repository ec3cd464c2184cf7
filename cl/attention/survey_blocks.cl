/* A group looks at one block of a mask, a column for each work-item. */
#include "arch/team.cl"
#include "attention/survey.h"
#include "common/dtypes.cl"
#include "common/walk.cl"

INLINE uint either(uint a, uint b) {
  return a | b;
}

DEFINE_TEAM_REDUCTION(in_any, uint, either)

KERNEL attention_survey_blocks(INPUT(MASK, mask), long batch_stride, long row_stride,
                               long column_stride, long queries, long keys, divisor down,
                               divisor across, global uchar *blocks) {
  local uint scratch[TEAM_SCRATCH];
  index_t batch = GROUP_ID, left = take_digit(&batch, across) * SURVEY_BLOCK;
  index_t top = take_digit(&batch, down) * SURVEY_BLOCK;
  mask += mask_offset + (batch * (index_t)batch_stride +
                         min(left + LOCAL_ID, (index_t)keys - 1) * (index_t)column_stride);
  uint found = 0;
#pragma unroll 16
  for (int i = 0; i < SURVEY_BLOCK; i++) {
    MASK given = mask[min(top + i, (index_t)queries - 1) * (index_t)row_stride];
    float added = IS_FLOAT(MASK) ? WIDEN(MASK, given) : given != 0 ? 0 : -INFINITY;
    found |= (added != -INFINITY ? SHOWS_SOME : 0) | (added != 0 ? CHANGES_SOME : 0);
  }
  found = in_any(found, GROUP, scratch);
  if (LOCAL_ID == 0)
    blocks[GROUP_ID] = found;
}

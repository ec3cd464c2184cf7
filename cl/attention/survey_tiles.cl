/* A work-item finds the span of one tile of rows, which reaches into up to three bands of blocks.
 */
#include "attention/survey.h"
#include "common/walk.cl"

KERNEL attention_survey_tiles(global const uchar *blocks, long down, long across, long band_stride,
                              long block_stride, long rows, divisor tiles, long all_tiles,
                              global mask_span *spans) {
  index_t number = GROUP_ID * GROUP + LOCAL_ID, batch = number;
  if (number >= all_tiles)
    return;
  index_t row = take_digit(&batch, tiles) * (index_t)rows, top = row / SURVEY_BLOCK;
  index_t bottom = min((row + (index_t)rows - 1) / SURVEY_BLOCK, (index_t)down - 1);
  blocks += batch * (index_t)(down * across);
  int first = across, end = 0, first_open = 0, end_open = 0, run = 0;
#pragma unroll 8
  for (int i = 0; i < across; i++) {
    uint found = 0;
    UNROLL
    for (int band = 0; band < 3; band++)
      found |= blocks[min(top + band, bottom) * (index_t)band_stride + i * (index_t)block_stride];
    if (found & SHOWS_SOME)
      first = min(first, i), end = i + 1;
    run = found & CHANGES_SOME ? 0 : run + 1;
    if (run > end_open - first_open)
      first_open = i + 1 - run, end_open = i + 1;
  }
  spans[number] = (mask_span){first * SURVEY_BLOCK, end * SURVEY_BLOCK, first_open * SURVEY_BLOCK,
                              end_open == across ? INT_MAX : end_open * SURVEY_BLOCK};
}

/* Launching the survey of a mask. */
#include "engines/attention/survey.h"

#include "attention/survey.h"
#include "runtime/tuning/tuning.h"

/* A mask is surveyed from this many queries and keys on. */
TUNABLE(attention_survey_length, 384, 384, 1, INT32_MAX);

/* A mask for each head is mostly a bias, which hides nothing. */
bool survey_pays(const op_call *call, const attention *job) {
  const clops_tensor *mask = &job->mask;
  return mask->dtype && !job->grad_mask.dtype &&
         (mask->shape[HEAD] == 1 || mask->stride[HEAD] == 0) &&
         smaller(mask->shape[ROW], mask->shape[COLUMN]) >= TUNED(call, attention_survey_length) &&
         group_size(call, SURVEY_BLOCK) == SURVEY_BLOCK;
}

clops_status survey_mask(op_call *call, const attention *job, attention_pass pass, int rows,
                         int64_t tiles, clops_tensor *spans) {
  const clops_tensor *mask = &job->mask;
  int64_t batch = mask->stride[BATCH] ? mask->shape[BATCH] : 1;
  divisor down = divisor_of(divide_up(mask->shape[ROW], SURVEY_BLOCK));
  divisor across = divisor_of(divide_up(mask->shape[COLUMN], SURVEY_BLOCK));
  int64_t count = batch * down.value * across.value;
  clops_tensor blocks;
  TRY(call_scratch(call, CLOPS_U8, count, &blocks));
  TRY(call_scratch(call, CLOPS_U8, batch * tiles * (int64_t)sizeof(mask_span), spans));

  launch kernel;
  launch_begin(&kernel, call, "attention/survey_blocks", SURVEY_BLOCK);
  define_dtype(&kernel, "MASK", mask->dtype);
  launch_index_reaches(&kernel, count);
  pass_tensor(&kernel, mask);
  const int64_t sizes[] = {mask->stride[BATCH], mask->stride[ROW], mask->stride[COLUMN],
                           mask->shape[ROW], mask->shape[COLUMN]};
  for (size_t i = 0; i < COUNT_OF(sizes); i++)
    pass_long(&kernel, sizes[i]);
  PASS(&kernel, down);
  PASS(&kernel, across);
  pass_buffer(&kernel, blocks.buffer);
  TRY(launch_run(&kernel, count));

  bool by_keys = pass == PASS_GRAD_KEY_VALUE;
  divisor of_matrix = divisor_of(tiles);
  launch_begin(&kernel, call, "attention/survey_tiles", SURVEY_BLOCK);
  launch_index_reaches(&kernel, count);
  pass_buffer(&kernel, blocks.buffer);
  pass_long(&kernel, by_keys ? across.value : down.value);
  pass_long(&kernel, by_keys ? down.value : across.value);
  pass_long(&kernel, by_keys ? 1 : across.value);
  pass_long(&kernel, by_keys ? across.value : 1);
  pass_long(&kernel, rows);
  PASS(&kernel, of_matrix);
  pass_long(&kernel, batch * tiles);
  pass_buffer(&kernel, spans->buffer);
  return launch_run(&kernel, divide_up(batch * tiles, SURVEY_BLOCK));
}

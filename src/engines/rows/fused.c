/* Planning the fused row kernel. */
#include "engines/rows/fused.h"

#include "engines/map/operands.h"
#include "engines/rows/rows.h"
#include "runtime/tuning/tuning.h"

#include <clops/view.h>

POWER_OF_TWO_TUNABLE(fused_rows_group, 128, 8, 1, 256);
/* The elements, of all operands, that a work-item holds while a larger team is possible. */
TUNABLE(fused_rows_held, 64, 32, 8, 256);
/* The largest team that holds a row, and the largest that reads it again in each pass. */
POWER_OF_TWO_TUNABLE(fused_rows_team, 512, 1, 1, 512);
POWER_OF_TWO_TUNABLE(fused_rows_streaming_team, 1024, 1, 1, 1024);
TUNABLE(fused_rows_streaming_steps, 2, 1, 1, 4);
/* With column sums: the least size of a group, and the work-items for each compute unit. */
POWER_OF_TWO_TUNABLE(fused_rows_summing_group, 256, 8, 1, 512);
TUNABLE(fused_rows_summing_items, 1024, 64, 1, 4096);

enum { MOST_STEPS = 4, WIDE_VECTOR = 8, NARROW_VECTOR = 4, SHORT_ROW = 256, BUSY_ITEMS = 256 };
enum { MOST_ITEM_TERMS = 1 << 16 };

typedef struct fused_plan {
  int64_t rows, length, pitch, groups;
  int vector, team, steps, group;
  bool streams;
} fused_plan;

/* Column sums pass through local memory. */
static int largest_group(const op_call *call, int64_t wanted) {
  int64_t fitting = power_of_two_below(local_memory(call) / (2 * WIDE_VECTOR * (int)sizeof(float)));
  return group_size(call, smaller(wanted, fitting));
}

bool fused_rows_can_take(const op_call *call, int64_t length) {
  return length <=
         (int64_t)MOST_ITEM_TERMS * group_size(call, TUNED(call, fused_rows_streaming_team));
}

bool fused_rows_can_sum_columns(const op_call *call, int64_t length) {
  return length <= MOST_STEPS * power_of_two_in(length, NARROW_VECTOR) *
                       largest_group(call, TUNED(call, fused_rows_team));
}

static bool varies_in(const clops_tensor *tensor, int first, int end) {
  bool varies = false;
  for (int dim = first; dim < end; dim++)
    varies |= tensor->stride[dim] != 0 && tensor->shape[dim] > 1;
  return varies;
}

/* Tells the operands apart, and returns how many have a register for each element. */
static int classify(const fused_rows *job, operands *all, int *vector) {
  int held = 0;
  *vector = WIDE_VECTOR;
  for (int i = 0; i < all->count; i++) {
    operand *each = &all->each[i];
    bool is_output = i < all->output_count;
    if (each->source != SOURCE_TENSOR)
      continue;
    if (is_output && job->column_sums >> i & 1) {
      each->source = SOURCE_COLUMNS;
      each->type = each->as = CLOPS_F32;
      held++;
    } else if (!varies_in(each->tensor, job->outer_rank, each->tensor->rank)) {
      each->source = SOURCE_ROW;
      each->tensor->rank = job->outer_rank;
    } else {
      held += !is_output;
      if (dtype_size(each->type) > 2 &&
          (job->outer_rank == 0 || varies_in(each->tensor, 0, job->outer_rank)))
        *vector = NARROW_VECTOR;
    }
  }
  return held;
}

static void plan_streaming(const op_call *call, fused_plan *plan) {
  plan->streams = true;
  plan->steps = (int)TUNED(call, fused_rows_streaming_steps);
  int64_t team = power_of_two_below(plan->length / plan->vector / plan->steps);
  plan->team = group_size(call, smaller(team, TUNED(call, fused_rows_streaming_team)));
}

static void choose_team(const op_call *call, int held, bool must_hold, fused_plan *plan) {
  int aligned = (int)power_of_two_in(plan->length, plan->vector);
  int64_t vectors = plan->length / aligned,
          most = largest_group(call, TUNED(call, fused_rows_team));
  int64_t elements = TUNED(call, fused_rows_held) >> has_few_registers(call->device);
  int64_t steps = clamped(elements / aligned / larger(held, 1), 1, MOST_STEPS);
  int64_t team = power_of_two_above(divide_up(vectors, steps));
  while (team < vectors && plan->rows * team < compute_units(call) * BUSY_ITEMS)
    team *= 2;
  bool loses_width = 2 * aligned < plan->vector && plan->length > SHORT_ROW;
  if (!must_hold && (loses_width || vectors > steps * most)) {
    plan_streaming(call, plan);
    return;
  }
  plan->vector = aligned;
  plan->team = (int)smaller(team, most);
  plan->steps = (int)divide_up(vectors, plan->team);
}

/* With column sums a group takes many rows, so that there are few partial sums. */
static void choose_groups(const op_call *call, bool sums_columns, fused_plan *plan) {
  int64_t least =
      sums_columns ? TUNED(call, fused_rows_summing_group) : TUNED(call, fused_rows_group);
  plan->group = (int)larger(plan->team, largest_group(call, least));
  plan->groups = divide_up(plan->rows, plan->group / plan->team);
  if (!sums_columns)
    return;
  int64_t resident =
      compute_units(call) * divide_up(TUNED(call, fused_rows_summing_items), plan->group);
  plan->groups = divide_up(plan->groups, divide_up(plan->groups, resident));
}

/* Where the first whole output has padded rows, elements are numbered as if all tensors had. */
static void choose_pitch(const fused_rows *job, operands *all, fused_plan *plan) {
  const operand *first = all->each;
  while (first < all->each + all->output_count - 1 && first->source != SOURCE_TENSOR)
    first++;
  plan->pitch = plan->length;
  if (first->source != SOURCE_TENSOR || first->tensor->rank != job->outer_rank + 1)
    return;
  clops_tensor padded = *first->tensor;
  padded.shape[job->outer_rank] = round_up(plan->length, plan->vector);
  if (vector_width(&padded, plan->vector) < plan->vector)
    return;
  plan->pitch = padded.shape[job->outer_rank];
  for (operand *each = all->each; each < all->each + all->count; each++)
    if (each->source == SOURCE_TENSOR || each->source == SOURCE_COUNTER)
      each->tensor->shape[job->outer_rank] = plan->pitch;
}

static clops_status launch_rows(op_call *call, const fused_rows *job, const fused_plan *plan,
                                operands *all) {
  static const char *const statements[] = {"STATEMENTS_0", "STATEMENTS_1", "STATEMENTS_2"};
  static const char *const totals[] = {"EACH_TOTAL_0(DO)", "EACH_TOTAL_1(DO)", "EACH_TOTAL_2(DO)"};
  launch kernel;
  launch_begin(&kernel, call, "rows/fused", plan->group);
  define_dtype(&kernel, "COMMON", job->last.dtype);
  define_number(&kernel, "VECTOR", plan->vector);
  define_number(&kernel, "TEAM", plan->team);
  define_number(&kernel, "STEPS", plan->steps);
  define_number(&kernel, "STREAMS", plan->streams);
  define_number(&kernel, "SUMS_COLUMNS", job->column_sums != 0);
  define_number(&kernel, "PASSES", job->pass_count);
  for (int pass = 0; pass < job->pass_count && pass < FUSED_PASSES; pass++) {
    const fused_pass *each = &job->passes[pass];
    define_text(&kernel, statements[pass], each->statements ? each->statements : "");
    define_text(&kernel, totals[pass], each->totals);
  }
  pass_long(&kernel, plan->rows);
  pass_long(&kernel, plan->length);
  pass_long(&kernel, plan->pitch);
  launch_index_reaches(&kernel, (plan->rows + 1) * plan->pitch);
  all->unbroken = plan->pitch;
  pass_operands(&kernel, all, plan->vector);
  return launch_run(&kernel, plan->groups);
}

/* One kernel adds up two results of one dtype. */
static clops_status finish_columns(op_call *call, const clops_tensor *const *sums, int count,
                                   clops_tensor partials) {
  for (int done = 0; done < count; done += (int)partials.shape[0]) {
    bool is_pair = done + 1 < count && sums[done]->dtype == sums[done + 1]->dtype;
    partials.shape[0] = 1 + is_pair;
    partials.offset = done * partials.stride[0];
    TRY(add_partials(call, &partials, sums[done]->dtype, sums[done],
                     is_pair ? sums[done + 1] : NULL));
  }
  return CLOPS_OK;
}

clops_status fused_rows_run(op_call *call, const fused_rows *job) {
  const clops_tensor *whole = job->outputs[0], *sums[MAP_OUTPUTS];
  operands all;
  operands_begin(&all, &job->last);
  TRY(operands_add_outputs(&all, job->outputs, job->output_count));
  TRY(operands_add_inputs(&all, 'a', whole));
  fused_plan plan = {.length = 1};
  for (int dim = job->outer_rank; dim < whole->rank; dim++)
    plan.length *= whole->shape[dim];
  plan.rows = element_count(whole) / plan.length;
  choose_team(call, classify(job, &all, &plan.vector), job->column_sums != 0, &plan);
  choose_groups(call, job->column_sums != 0, &plan);
  choose_pitch(job, &all, &plan);
  if (!job->column_sums)
    return launch_rows(call, job, &plan, &all);

  int count = 0;
  for (int i = 0; i < job->output_count; i++)
    if (job->column_sums >> i & 1)
      sums[count++] = job->outputs[i];
  clops_tensor partials;
  clops_ints shape = CLOPS_INTS(count, plan.groups, plan.length);
  TRY(call_temporary(call, layout_contiguous(CLOPS_F32, shape), &partials));
  for (int i = 0, placed = 0; i < job->output_count; i++)
    if (job->column_sums >> i & 1)
      TRY(clops_view_select(&partials, 0, placed++, all.each[i].tensor));
  TRY(launch_rows(call, job, &plan, &all));
  return finish_columns(call, sums, count, partials);
}

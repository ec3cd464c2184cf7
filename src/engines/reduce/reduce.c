/* Launching a reduction's kernels. */
#include "engines/reduce/reduce.h"

#include "engines/reduce/task.h"

#include <string.h>

enum { FINISH_GROUP = 256, FINISH_TEAM = 32, FINISH_STEPS = 4 };

int64_t reduced_count(const clops_tensor *tensor, unsigned dims) {
  int64_t count = 1;
  for (int dim = 0; dim < tensor->rank; dim++)
    count *= dims >> dim & 1 ? tensor->shape[dim] : 1;
  return count;
}

void reduce_begin(reduce_job *job, enum reducer reducer, const clops_tensor *tensor,
                  clops_dtype dtype) {
  memset(job, 0, sizeof *job);
  job->reducer = reducer;
  job->term.inputs[0] = clops_tensor_value(tensor);
  job->term.dtype = job->finish.dtype = dtype;
}

static const char mean_expression[] = "mean_of(total, A)";

bool finishes_as_mean(const reduce_job *job) {
  return job->finish.expression == mean_expression;
}

void finish_as_mean(reduce_job *job, int64_t count) {
  job->finish.expression = mean_expression;
  job->finish.inputs[0] = clops_int(count);
}

static void add_walk(launch *kernel, const char *rank_name, const clops_tensor *tensor) {
  define_number(kernel, rank_name, larger(tensor->rank, 1));
  pass_walk(kernel, tensor);
}

/* All that cl/reduce/results.cl needs, to deliver `vector` results at a time. */
static void add_results(launch *kernel, reduce_task *work, bool split, int vector) {
  static const char *const reducers[] = {
      [REDUCE_SUM] = "REDUCE_SUM",         [REDUCE_PRODUCT] = "REDUCE_PRODUCT",
      [REDUCE_MAX] = "REDUCE_MAX",         [REDUCE_MIN] = "REDUCE_MIN",
      [REDUCE_MOMENTS] = "REDUCE_MOMENTS", [REDUCE_PAIR] = "REDUCE_PAIR"};
  const reduce_job *job = work->job;
  define_number(kernel, reducers[job->reducer], 1);
  define_dtype(kernel, "COMMON", job->term.dtype);
  define_number(kernel, "SPLIT", split);
  if (job->finds_index) {
    define_number(kernel, "FINDS_INDEX", 1);
    launch_index_reaches(kernel, work->reach);
  }
  pass_long(kernel, work->result_count);
  pass_long(kernel, split ? work->plan.parts : work->repeats);
  if (split)
    pass_tensor(kernel, &work->partials);
  else
    pass_operands(kernel, &work->results, vector);
}

/* The kernel's TEAM_SIZE. On a CPU a constant spares a team of one its barriers. */
static void add_team(launch *kernel, int team, bool varies) {
  int bits = 0;
  while (1 << bits < team)
    bits++;
  define_number(kernel, "TEAM", varies && kernel->call->device->gpu_shapes ? 0 : team);
  pass_long(kernel, bits);
}

static void add_rows(launch *kernel, const reduce_plan *plan) {
  clops_tensor rows = plan->reduced;
  rows.rank--;
  axis along = {divisor_of(rows.shape[rows.rank]), rows.stride[rows.rank]};
  divisor row_vectors = divisor_of(plan->row_vectors);
  define_number(kernel, "RAGGED", plan->ragged);
  define_number(kernel, "ONE_ROW", rows.rank == 0);
  add_walk(kernel, "ROW_RANK", &rows);
  PASS(kernel, along);
  PASS(kernel, row_vectors);
  pass_long(kernel, plan->loads);
  pass_long(kernel, rows.offset % plan->vector);
  add_team(kernel, plan->team, plan->team < plan->group);
}

/* Returns how many results a work-item delivers at a time. */
static int add_columns(launch *kernel, const reduce_task *work) {
  const reduce_plan *plan = &work->plan;
  bool stores_vectors = plan->team == 1 && plan->parts == 1 && !work->job->finds_index &&
                        vector_width(work->results.tensors, plan->vector) == plan->vector;
  define_number(kernel, "TEAM", plan->team);
  define_number(kernel, "STORES_VECTORS", stores_vectors);
  add_walk(kernel, "ROW_RANK", &plan->reduced);
  pass_long(kernel, plan->loads);
  return stores_vectors ? plan->vector : 1;
}

static clops_status read_inputs(op_call *call, reduce_task *work) {
  const reduce_plan *plan = &work->plan;
  divisor groups_across = divisor_of(plan->groups_across);
  launch kernel;
  launch_begin(&kernel, call, plan->along_rows ? "reduce/rows" : "reduce/columns", plan->group);
  define_number(&kernel, "STEPS", plan->steps);
  define_number(&kernel, "VECTOR", plan->vector);
  add_walk(&kernel, "KEPT_RANK", &plan->kept);
  int delivered = 1;
  if (plan->along_rows)
    add_rows(&kernel, plan);
  else
    delivered = add_columns(&kernel, work);
  PASS(&kernel, groups_across);
  pass_operands(&kernel, &work->terms, plan->vector);
  add_results(&kernel, work, plan->parts > 1, delivered);
  return launch_run(&kernel, plan->groups_across * plan->parts);
}

static clops_status combine_parts(op_call *call, reduce_task *work) {
  int group = group_size(call, FINISH_GROUP);
  bool few = work->plan.parts <= (int64_t)FINISH_TEAM * FINISH_STEPS;
  int team = few ? (int)smaller(FINISH_TEAM, group) : group;
  launch kernel;
  launch_begin(&kernel, call, "reduce/finish", group);
  define_number(&kernel, "STEPS", FINISH_STEPS);
  pass_tensor(&kernel, work->plan.parts ? &work->partials : NULL);
  pass_long(&kernel, work->plan.parts);
  add_team(&kernel, team, true);
  add_results(&kernel, work, false, 1);
  return launch_run(&kernel, divide_up(work->result_count, group / team));
}

clops_status reduce_run(op_call *call, const reduce_job *job) {
  reduce_task work;
  TRY(prepare_reduction(call, job, &work));
  if (work.result_count == 0)
    return CLOPS_OK;
  OFFER_TO_GRAPH(call, JOB_REDUCE, job);
  if (work.plan.parts == 1)
    return read_inputs(call, &work);
  if (work.plan.parts > 1) {
    int64_t bytes = work.result_count * work.plan.parts * work.plan.state_bytes;
    TRY(call_scratch(call, CLOPS_U8, bytes, &work.partials));
    TRY(read_inputs(call, &work));
  }
  return combine_parts(call, &work);
}

clops_status sum_tensor(op_call *call, const clops_tensor *from, unsigned dims,
                        const clops_tensor *out) {
  reduce_job job;
  reduce_begin(&job, REDUCE_SUM, from, dtype_promote(from->dtype, out->dtype));
  finish_as_mean(&job, 1);
  job.dims = dims;
  job.outputs[0] = out;
  return reduce_run(call, &job);
}

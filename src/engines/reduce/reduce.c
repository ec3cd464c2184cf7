/* Running a reduction: parting its dimensions into kept and reduced, and launching its kernels. */
#include "engines/reduce/reduce.h"

#include "engines/map/copy.h"
#include "engines/reduce/plan.h"
#include "runtime/call/launch.h"

#include <string.h>

enum { FINISH_GROUP = 256, FINISH_TEAM = 32, FINISH_STEPS = 4, ALIGNED_ELEMENTS = 16 };

static const struct {
  const char *name;
  int fields; /* Of its state, without an index. */
} reducers[] = {[REDUCE_SUM] = {"REDUCE_SUM", 1},
                [REDUCE_PRODUCT] = {"REDUCE_PRODUCT", 1},
                [REDUCE_MAX] = {"REDUCE_MAX", 1},
                [REDUCE_MIN] = {"REDUCE_MIN", 1},
                [REDUCE_MOMENTS] = {"REDUCE_MOMENTS", 3}};

typedef struct task {
  const reduce_job *job;
  clops_tensor a, b;
  clops_tensor out, second; /* In the order of the plan's kept dimensions. */
  int64_t repeats;          /* Reduced dimensions of stride 0 are counted, not read. */
  clops_tensor partials;
  reduce_plan plan;
} task;

int64_t reduced_count(const clops_tensor *tensor, unsigned dims) {
  int64_t count = 1;
  for (int dim = 0; dim < tensor->rank; dim++)
    count *= dims >> dim & 1 ? tensor->shape[dim] : 1;
  return count;
}

/* The kernels find both inputs by one offset. Inputs that disagree are copied until they agree. */
static clops_status pair_inputs(op_call *call, task *work) {
  clops_tensor *a = &work->a, *b = &work->b;
  if (a->dtype == b->dtype && (a->offset - b->offset) % ALIGNED_ELEMENTS == 0 &&
      memcmp(a->stride, b->stride, (size_t)a->rank * sizeof *a->stride) == 0)
    return CLOPS_OK;
  clops_tensor layout = layout_like(work->job->dtype, a);
  if (a->dtype != layout.dtype || a->offset % ALIGNED_ELEMENTS != 0 || !is_dense(a)) {
    TRY(call_temporary(call, layout, a));
    TRY(copy_tensor(call, work->job->a, a));
  }
  TRY(call_temporary(call, layout, b));
  return copy_tensor(call, work->job->b, b);
}

/* A result with the dimensions of the input, of which the reduced ones have stride 0. */
static clops_tensor spread_result(const reduce_job *job, const clops_tensor *result) {
  clops_tensor spread = *result;
  spread.rank = job->a->rank;
  for (int dim = 0, next = 0; dim < spread.rank; dim++) {
    spread.shape[dim] = job->a->shape[dim];
    spread.stride[dim] = 0;
    if (job->dims >> dim & 1 || spread.shape[dim] == 1)
      continue;
    while (result->shape[next] == 1)
      next++;
    spread.stride[dim] = result->stride[next++];
  }
  return spread;
}

/* Where a dimension comes in the loop, fastest first. Those of stride 0 come last. */
static uint64_t pace(const clops_tensor *tensor, int dim) {
  return (uint64_t)tensor->stride[dim] - 1;
}

/* A view of the dimensions in `dims` alone, merged, in the order that `input` has in memory. */
static clops_tensor select_dimensions(clops_tensor tensor, unsigned dims,
                                      const clops_tensor *input) {
  int order[CLOPS_MAX_RANK] = {0};
  for (int dim = 0; dim < tensor.rank; dim++) {
    int place = dim;
    for (; place > 0 && pace(input, order[place - 1]) >= pace(input, dim); place--)
      order[place] = order[place - 1];
    order[place] = dim;
    if (!(dims >> dim & 1))
      tensor.shape[dim] = 1;
  }
  tensor = view_in_order(&tensor, order);
  merge_dimensions(&tensor, 1);
  return tensor;
}

static void part_dimensions(task *work) {
  const reduce_job *job = work->job;
  const clops_tensor *a = &work->a;
  unsigned repeated = 0;
  for (int dim = 0; dim < a->rank; dim++)
    repeated |= (unsigned)(a->stride[dim] == 0) << dim;
  work->repeats = reduced_count(a, job->dims & repeated);
  work->plan.reduced = select_dimensions(*a, job->dims & ~repeated, a);
  work->plan.kept = select_dimensions(*a, ~job->dims, a);
  work->out = select_dimensions(spread_result(job, job->out), ~job->dims, a);
  if (job->second)
    work->second = select_dimensions(spread_result(job, job->second), ~job->dims, a);
}

/* An index may be as wide as index_t, and then pads the total to its own size. */
static int state_bytes(const op_call *call, const task *work) {
  const reduce_job *job = work->job;
  int field = dtype_size(dtype_computed_as(job->dtype));
  if (!job->second || job->reducer == REDUCE_MOMENTS)
    return field * reducers[job->reducer].fields;
  int64_t reach = larger(larger(element_count(&work->a), element_span(&work->a)),
                         larger(element_span(job->out), element_span(job->second)));
  bool is_huge = needs_wide_index(call, 4 * reach); /* Idle work-items count too. */
  return 2 * (is_huge ? (int)sizeof(int64_t) : field);
}

static void add_walk(launch *kernel, const char *rank_name, const clops_tensor *tensor) {
  define_number(kernel, rank_name, larger(tensor->rank, 1));
  pass_walk(kernel, tensor);
}

/* All that cl/reduce/results.cl needs. */
static void add_results(launch *kernel, const task *work, bool split) {
  const reduce_job *job = work->job;
  define_number(kernel, reducers[job->reducer].name, 1);
  define_dtype(kernel, "COMMON", job->dtype);
  define_text(kernel, "FINISH", job->finish && !split ? job->finish : "total");
  define_number(kernel, "SPLIT", split);
  /* Both passes must agree on index_t, which a state may hold. */
  launch_index_reaches(kernel, larger(element_count(&work->a), element_span(&work->a)));
  launch_index_reaches(kernel, element_span(&work->out));
  if (job->second) {
    define_dtype(kernel, "SECOND", job->second->dtype);
    launch_index_reaches(kernel, element_span(&work->second));
  }
  pass_long(kernel, element_count(&work->out));
  pass_long(kernel, split ? work->plan.parts : work->repeats);
  pass_number(kernel, job->dtype, job->p);
  pass_tensor(kernel, split ? &work->partials : &work->out);
  if (split)
    return;
  define_dtype(kernel, "OUT", work->out.dtype);
  add_walk(kernel, "OUT_RANK", &work->out);
  if (job->second) {
    pass_tensor(kernel, &work->second);
    add_walk(kernel, "SECOND_RANK", &work->second);
  }
}

/* All that cl/reduce/terms.cl needs. The inputs are passed from the start of a vector. */
static void add_sources(launch *kernel, const task *work) {
  int inputs = work->job->b ? 2 : 1;
  define_text(kernel, "TERM", work->job->term ? work->job->term : "a");
  define_dtype(kernel, "IN", work->a.dtype);
  define_number(kernel, "INPUTS", inputs);
  define_number(kernel, "VECTOR", work->plan.vector);
  for (int i = 0; i < inputs; i++) {
    clops_tensor input = i == 0 ? work->a : work->b;
    input.offset -= input.offset % work->plan.vector;
    pass_tensor(kernel, &input);
  }
}

static void add_rows(launch *kernel, const task *work) {
  const reduce_plan *plan = &work->plan;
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
  pass_long(kernel, work->a.offset % plan->vector);
}

static void add_columns(launch *kernel, const task *work) {
  const reduce_plan *plan = &work->plan;
  define_number(kernel, "STORES_VECTORS",
                plan->team == 1 && plan->parts == 1 && !work->job->second &&
                    vector_width(&work->out, plan->vector) == plan->vector);
  add_walk(kernel, "ROW_RANK", &plan->reduced);
  pass_long(kernel, plan->loads);
}

static clops_status read_inputs(op_call *call, const task *work) {
  const reduce_plan *plan = &work->plan;
  divisor groups_across = divisor_of(plan->groups_across);
  launch kernel;
  launch_begin(&kernel, call, plan->along_rows ? "reduce/rows" : "reduce/columns", plan->group);
  define_number(&kernel, "TEAM", plan->team);
  define_number(&kernel, "STEPS", plan->steps);
  add_sources(&kernel, work);
  add_walk(&kernel, "KEPT_RANK", &plan->kept);
  if (plan->along_rows)
    add_rows(&kernel, work);
  else
    add_columns(&kernel, work);
  PASS(&kernel, groups_across);
  add_results(&kernel, work, plan->parts > 1);
  return launch_run(&kernel, plan->groups_across * plan->parts);
}

static clops_status combine_parts(op_call *call, const task *work) {
  int group = group_size(call, FINISH_GROUP);
  bool few = work->plan.parts <= (int64_t)FINISH_TEAM * FINISH_STEPS;
  int team = few ? (int)smaller(FINISH_TEAM, group) : group;
  launch kernel;
  launch_begin(&kernel, call, "reduce/finish", group);
  define_number(&kernel, "TEAM", team);
  define_number(&kernel, "STEPS", FINISH_STEPS);
  pass_tensor(&kernel, &work->partials);
  pass_long(&kernel, work->plan.parts);
  add_results(&kernel, work, false);
  return launch_run(&kernel, divide_up(element_count(&work->out), group / team));
}

clops_status reduce_run(op_call *call, const reduce_job *job) {
  if (element_count(job->a) == 0) {
    TRY(fill_tensor(call, job->out, job->if_empty));
    return job->second ? fill_tensor(call, job->second, job->if_empty) : CLOPS_OK;
  }
  task work = {.job = job, .a = *job->a};
  if (job->b) {
    work.b = *job->b;
    TRY(pair_inputs(call, &work));
  }
  part_dimensions(&work);
  work.plan.state_bytes = state_bytes(call, &work);
  plan_reduction(call, &work.plan);
  if (work.plan.parts == 1)
    return read_inputs(call, &work);
  int64_t bytes = element_count(&work.out) * work.plan.parts * work.plan.state_bytes;
  TRY(call_scratch(call, CLOPS_U8, bytes, &work.partials));
  TRY(read_inputs(call, &work));
  return combine_parts(call, &work);
}

clops_status sum_tensor(op_call *call, const clops_tensor *from, unsigned dims,
                        const clops_tensor *out) {
  reduce_job job = {.reducer = REDUCE_SUM,
                    .a = from,
                    .dims = dims,
                    .dtype = dtype_promote(from->dtype, out->dtype),
                    .finish = SUM_OR_MEAN,
                    .p = clops_int(1),
                    .out = out};
  return reduce_run(call, &job);
}

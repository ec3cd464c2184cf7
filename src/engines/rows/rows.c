/* Planning a row kernel: the order of the rows, the width of accesses, and the shape of a team. */
#include "engines/rows/rows.h"

#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(rows_group, 128, 8, 1, 256);
/* The most vectors that a work-item takes while a larger team is possible. */
TUNABLE(rows_steps, 3, 2, 1, 4);
/* Likewise for accesses of less than 8 bytes. */
TUNABLE(rows_narrow_steps, 12, 2, 1, 16);
POWER_OF_TWO_TUNABLE(rows_largest_team, 1024, 1, 1, 1024);
/* The least rows that a group of interleaved teams takes. */
POWER_OF_TWO_TUNABLE(rows_interleaved, 16, 8, 2, 32);
/* The shortest row, in vectors, that is split into aligned vectors and edges. */
TUNABLE(rows_shift_least, 6, INT32_MAX, 2, INT32_MAX);
/* The most work-items for each compute unit in a call that is too small to need vectors. */
TUNABLE(rows_small_items, 512, 0, 0, 1 << 16);
/* Whether lengths fall into a few classes that share a program each, whatever the team's size. */
SWITCH_TUNABLE(rows_classes, 1, 0, 0, 1);

/* The most elements that a work-item keeps unpacked from one pass to the next. */
TUNABLE(rows_unpacked_most, 32, 1024, 0, 1024);

enum { VECTOR_BYTES = 16, LEAST_SHIFTED_TEAM = 4, MOST_STEPS = 16, LONG_ROW = 1024 };
enum { PLAIN_STEPS = 4, PLAIN_GROUP = 256, PARTIALS_GROUP = 256, PARTIALS_LANES = 8 };

static bool is_present(const clops_tensor *tensor) {
  return tensor->dtype != CLOPS_NO_DTYPE;
}

static bool is_strided(const clops_tensor *tensor) {
  return tensor->stride[tensor->rank - 1] != 1;
}

/* Whether other rows lie between the elements of a row. */
static bool is_transposed(const clops_tensor *tensor) {
  int last = tensor->rank - 1;
  for (int dim = 0; dim < last; dim++)
    if (tensor->shape[dim] > 1 && tensor->stride[dim] > 0 &&
        tensor->stride[dim] < tensor->stride[last])
      return true;
  return false;
}

/* Numbers the rows in the order of the leader's memory, by as few axes as possible. */
static void order_rows(rows *job, const clops_tensor *leader) {
  clops_tensor starts[ROW_OPERANDS], leading = *leader;
  int order[CLOPS_MAX_RANK], last = --leading.rank;
  int64_t length = leader->shape[last];
  order_dimensions(&leading, 1, order);
  size_t count = 0;
  for (int i = 0; i < ROW_OPERANDS; i++)
    if (is_present(&job->operands[i])) {
      starts[count] = job->operands[i];
      starts[count].rank = last;
      starts[count] = view_in_order(&starts[count], order);
      count++;
    }
  merge_dimensions(starts, count);
  clops_tensor *next = starts;
  for (int i = 0; i < ROW_OPERANDS; i++)
    if (is_present(&job->operands[i])) {
      next->shape[next->rank] = length;
      next->stride[next->rank++] = length > 1 ? job->operands[i].stride[last] : 1;
      job->operands[i] = *next++;
    }
}

/* Whether, in every row, all operands are equally far from the start of a vector. */
static bool can_shift(const rows *job, int vector) {
  const clops_tensor *out = &job->operands[ROW_OUT];
  for (const clops_tensor *tensor = job->operands; tensor <= out; tensor++) {
    if (!is_present(tensor))
      continue;
    int64_t differences = tensor->offset ^ out->offset;
    for (int dim = 0; dim < out->rank - 1; dim++)
      differences |= tensor->stride[dim] ^ out->stride[dim];
    if (is_strided(tensor) || differences & (vector - 1))
      return false;
  }
  return true;
}

static bool has_classes(const op_call *call, const rows *job, const row_plan *plan) {
  return (job->length_grows || !plan->interleaved) && TUNED(call, rows_classes);
}

static void choose_vector(const op_call *call, const rows *job, row_plan *plan) {
  const clops_tensor *out = &job->operands[ROW_OUT];
  int widest = dtype_size(job->operands->dtype);
  if (is_present(out))
    widest = (int)larger(widest, dtype_size(out->dtype));
  int full = VECTOR_BYTES / widest;
  plan->vector = (int)power_of_two_in(plan->length, full);
  bool has_runs = false;
  for (const clops_tensor *tensor = job->operands; tensor <= out; tensor++)
    if (is_present(tensor) && !is_strided(tensor)) {
      plan->vector = vector_width(tensor, plan->vector);
      has_runs = true;
    }
  if (plan->vector == full && has_runs)
    return;
  bool is_short = plan->length / full < TUNED(call, rows_shift_least);
  plan->shifted = job->may_shift && !is_short && can_shift(job, full);
  if (plan->shifted)
    plan->vector = full;
  else if ((is_short || plan->interleaved || !has_runs) && has_classes(call, job, plan))
    plan->vector = 1;
}

/* The smallest team needs over half of its `usual` steps, and two classes cover that range. */
static int64_t fewer_steps(int64_t usual) {
  return usual * 3 / 4;
}

/* The largest group whose teams may have any size. */
static int64_t shared_group(const op_call *call, const row_plan *plan) {
  return TUNED(call, rows_group) * (plan->interleaved ? 2 : 1);
}

static void choose_class(const op_call *call, row_plan *plan, int64_t usual) {
  int64_t filled = (plan->length / plan->vector - plan->shifted) / plan->team;
  bool is_upper = plan->steps > fewer_steps(usual);
  int64_t least = is_upper ? fewer_steps(usual) : usual / 2;
  plan->steps = (int)(is_upper ? usual : fewer_steps(usual));
  plan->full_steps = (int)(filled >= least ? least : 0);
  bool has_more_edges = plan->shifted && plan->team < 2 * plan->vector; /* Than one slot holds. */
  plan->any_team = plan->group <= shared_group(call, plan) && !has_more_edges;
}

static void choose_team(const op_call *call, const rows *job, row_plan *plan) {
  int64_t vectors = plan->length / plan->vector;
  int64_t bytes = (int64_t)plan->vector * dtype_size(job->operands->dtype);
  int64_t most_steps = smaller(job->most_bytes / larger(bytes, 4), MOST_STEPS);
  int64_t steps = bytes < 8 ? TUNED(call, rows_narrow_steps)
                            : TUNED(call, rows_steps) * (bytes < VECTOR_BYTES ? 2 : 1);
  steps = smaller(steps, most_steps);
  /* A CPU's compiler is slow on long kernels, and its caches are large. */
  if (!call->device->gpu_shapes)
    most_steps = steps;

  int64_t side_by_side = plan->interleaved ? TUNED(call, rows_interleaved) : 1;
  int64_t largest = group_size(call, job->most_items);
  int64_t most_team = clamped(largest / side_by_side, 1, TUNED(call, rows_largest_team));
  int64_t team = power_of_two_above(divide_up(vectors, steps));
  if (plan->shifted) { /* A small team has many slots for edges, and so takes few vectors. */
    bool is_short = vectors <= LEAST_SHIFTED_TEAM * fewer_steps(steps);
    team = larger(team, larger(LEAST_SHIFTED_TEAM, is_short ? 1 : plan->vector));
  }
  plan->team = (int)smaller(team, most_team);
  bool is_classed = has_classes(call, job, plan);
  int64_t least = is_classed ? shared_group(call, plan) : TUNED(call, rows_group);
  plan->group = (int)smaller(larger(plan->team * side_by_side, least), largest);
  plan->chunked = vectors > plan->team * most_steps;
  plan->steps = (int)(plan->chunked ? most_steps : divide_up(vectors, plan->team));
  plan->full_steps = plan->chunked ? 0 : plan->steps - 1;
  if (!is_classed || plan->chunked)
    return;
  if (plan->steps <= steps) {
    choose_class(call, plan, steps);
  } else if (plan->interleaved && plan->vector == 1) { /* These come in pairs. */
    plan->steps = (int)round_up(plan->steps, 2);
    plan->full_steps = plan->steps - 2;
  }
}

static int64_t plain_team(const row_plan *plan) {
  return power_of_two_above(divide_up(plan->length, PLAIN_STEPS));
}

/* A call that takes as long as one load and one store gains nothing from vectors. */
static bool is_small(const op_call *call, const rows *job, const row_plan *plan) {
  return job->length_grows && TUNED(call, rows_classes) &&
         plain_team(plan) <= group_size(call, PLAIN_GROUP) &&
         plan->count <= compute_units(call) * TUNED(call, rows_small_items) / plain_team(plan);
}

/* One program for any length and alignment. */
static void choose_plain(const op_call *call, row_plan *plan) {
  plan->vector = 1;
  plan->steps = PLAIN_STEPS;
  plan->group = group_size(call, PLAIN_GROUP);
  plan->team = (int)plain_team(plan);
  plan->any_team = true;
}

row_plan rows_plan(const op_call *call, rows *job) {
  const clops_tensor *leader = job->operands;
  row_plan plan = {.length = leader->shape[leader->rank - 1]};
  plan.count = element_count(leader) / plan.length;
  if (is_small(call, job, &plan)) {
    order_rows(job, leader);
    choose_plain(call, &plan);
    return plan;
  }
  /* Side by side, a few long rows would keep only one or two compute units busy. */
  bool are_few =
      call->device->gpu_shapes && plan.count <= compute_units(call) / 2 && plan.length > LONG_ROW;
  for (int i = 0; i <= ROW_OUT && plan.length > 1 && !are_few && !plan.interleaved; i++)
    if (is_present(&job->operands[i]) && is_transposed(&job->operands[i])) {
      leader = &job->operands[i];
      plan.interleaved = true;
    }
  order_rows(job, leader);
  choose_vector(call, job, &plan);
  if (has_classes(call, job, &plan) && !plan.interleaved && plan.vector == 1 &&
      plan.length <= 2 * PLAIN_STEPS && plain_team(&plan) <= group_size(call, PLAIN_GROUP))
    choose_plain(call, &plan);
  else
    choose_team(call, job, &plan);
  return plan;
}

static row_layout layout_of(const rows *job, const row_plan *plan) {
  row_layout layout = {.count = plan->count, .length = plan->length, .one = 1};
  while (1 << layout.team_bits < plan->team)
    layout.team_bits++;
  int axes = job->operands->rank - 1;
  for (int i = 0; i < MOST_ROW_AXES; i++)
    layout.sizes[i] = divisor_of(i < axes ? job->operands->shape[axes - 1 - i] : 1);
  for (int operand = 0; operand < ROW_OPERANDS; operand++) {
    const int64_t *stride = job->operands[operand].stride;
    layout.along[operand] = stride[axes];
    for (int i = 0; i < axes; i++)
      layout.strides[i * ROW_OPERANDS + operand] = stride[axes - 1 - i];
  }
  return layout;
}

void rows_launch_begin(launch *kernel, op_call *call, const char *name, const rows *job,
                       const row_plan *plan) {
  const clops_tensor *first = job->operands, *out = &job->operands[ROW_OUT];
  launch_begin(kernel, call, name, plan->group);
  row_layout layout = layout_of(job, plan);
  PASS(kernel, layout);
  int present = 0, strided = 0;
  for (int i = 0; i <= ROW_OUT; i++) {
    const clops_tensor *tensor = is_present(&job->operands[i]) ? &job->operands[i] : NULL;
    present |= (tensor && i != ROW_OUT) << i;
    strided |= (tensor && is_strided(tensor)) << i;
    pass_tensor(kernel, tensor);
  }
  define_dtype(kernel, "T", first->dtype);
  define_dtype(kernel, "OUT", is_present(out) ? out->dtype : first->dtype);
  define_number(kernel, "PRESENT", present);
  define_number(kernel, "STRIDED", strided);
  define_number(kernel, "REDUCED", job->reduced_inputs);
  define_number(kernel, "AXES", first->rank - 1 > 3 ? MOST_ROW_AXES : first->rank - 1);
  define_number(kernel, "VECTOR", plan->vector);
  define_number(kernel, "TEAM", plan->any_team ? plan->group : plan->team);
  define_number(kernel, "ANY_TEAM", plan->any_team);
  define_number(kernel, "STEPS", plan->steps);
  define_number(kernel, "FULL_STEPS", plan->full_steps);
  define_number(kernel, "SHIFTED", plan->shifted);
  define_number(kernel, "INTERLEAVED", plan->interleaved);
  define_number(kernel, "CHUNKED", plan->chunked);
  int held = plan->steps * plan->vector * job->reduced_inputs;
  define_number(kernel, "STAY_PACKED", held > TUNED(call, rows_unpacked_most));
}

clops_status add_partials(op_call *call, const clops_tensor *partials, clops_dtype dtype,
                          const clops_tensor *first, const clops_tensor *second) {
  launch kernel;
  launch_begin(&kernel, call, "rows/add_partials", group_size(call, PARTIALS_GROUP));
  int64_t lanes = smaller(PARTIALS_LANES, kernel.group);
  define_dtype(&kernel, "SUM", dtype);
  define_number(&kernel, "LANES", lanes);
  define_number(&kernel, "RESULTS", partials->shape[0]);
  pass_long(&kernel, partials->shape[1]);
  pass_long(&kernel, partials->shape[2]);
  pass_tensor(&kernel, partials);
  pass_tensor(&kernel, first);
  pass_tensor(&kernel, second);
  return launch_run(&kernel, partials->shape[0] * divide_up(partials->shape[2], lanes));
}

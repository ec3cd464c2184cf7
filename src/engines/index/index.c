/* Planning the kernels that take, put and add through a selection. */
#include "engines/index/index.h"

#include "core/scalar.h"
#include "engines/map/copy.h"
#include "index/lookup.h"
#include "runtime/queue/launch.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(index_group, 256, 256, 32, 1024);
/* Elements that a work-item has in flight, once each compute unit has over index_wave of them. */
POWER_OF_TWO_TUNABLE(index_steps, 4, 1, 1, 8);
TUNABLE(index_wave, 2048, 2048, 0, 1 << 20);
POWER_OF_TWO_TUNABLE(index_tally_group, 1024, 64, 32, 1024);
/* The largest table that is summed in local memory. */
TUNABLE(index_tally_bytes, 24576, 24576, 0, 24576);
/* The least elements of a narrow table that may be too many to widen them all. */
TUNABLE(index_sparse_least, 1 << 23, 1 << 16, 0, INT32_MAX);

enum { UNIT_BYTES = 16, TALLY_ROWS = 64, SETTLE_TEAM = 8, SETTLE_GROUP = 128, SPARSE_RATIO = 16 };

/* Tensors of one shape, whose row-major order is the loop's. */
enum { DENSE, TABLE, INDICES };
typedef struct loop {
  clops_tensor tensors[INDICES + CLOPS_MAX_RANK];
  looked_up dimensions[CLOPS_MAX_RANK];
  int lookups;
  int64_t table_span;
} loop;

/* The loop follows the dense tensor's memory. A table without dimensions counts as one element. */
static void plan_loop(loop *plan, const selection *chosen, const clops_tensor *table,
                      const clops_tensor *dense) {
  plan->lookups = chosen->lookup_count;
  plan->table_span = element_span(table);
  plan->tensors[DENSE] = view_broadcast(dense, selected_shape(chosen));
  plan->tensors[TABLE] = selection_base(chosen, table);
  for (int i = 0; i < plan->lookups; i++) {
    int dim = chosen->lookups[i].dim;
    int64_t size = table->rank > 0 ? table->shape[dim] : 1;
    plan->tensors[INDICES + i] = chosen->lookups[i].indices;
    plan->dimensions[i] =
        (looked_up){size, size > 1 ? table->stride[dim] : 0, chosen->wraps ? -size : 0};
  }
  int order[CLOPS_MAX_RANK], count = INDICES + plan->lookups;
  order_dimensions(plan->tensors, INDICES, order);
  for (int i = 0; i < count; i++)
    plan->tensors[i] = view_in_order(&plan->tensors[i], order);
  merge_dimensions(plan->tensors, (size_t)count);
}

/* Counts the loop in the longest aligned runs that share their indices, and returns their bytes. */
static int join_elements(loop *plan) {
  int bytes = dtype_size(plan->tensors->dtype), last = plan->tensors->rank - 1;
  int width = vector_width(&plan->tensors[DENSE], UNIT_BYTES / bytes);
  width = vector_width(&plan->tensors[TABLE], width);
  for (int i = 0; i < plan->lookups; i++) {
    bool is_shared = plan->tensors[INDICES + i].stride[last] == 0;
    width = is_shared ? (int)power_of_two_in(plan->dimensions[i].stride, width) : 1;
  }
  for (int i = 0; i < INDICES + plan->lookups; i++)
    plan->tensors[i].shape[last] /= width;
  for (int i = 0; i < plan->lookups; i++)
    plan->dimensions[i].stride /= width;
  for (clops_tensor *moved = plan->tensors; moved < plan->tensors + INDICES; moved++) {
    moved->offset /= width;
    for (int dim = 0; dim < last; dim++)
      moved->stride[dim] /= width;
  }
  return bytes * width;
}

static void pass_strides(launch *kernel, const clops_tensor *tensor, int rank) {
  int64_t strides[CLOPS_MAX_RANK] = {0};
  for (int i = 0; i < tensor->rank; i++)
    strides[i] = tensor->stride[tensor->rank - 1 - i];
  pass_bytes(kernel, strides, (size_t)rank * sizeof *strides);
}

/* All that cl/index/selection.cl needs. Returns the number of blocks. */
static int64_t pass_loop(launch *kernel, const loop *plan, int64_t steps) {
  const clops_tensor *dense = &plan->tensors[DENSE];
  int rank = (int)power_of_two_above(larger(dense->rank, 2)); /* Few ranks, few programs. */
  divisor sizes[CLOPS_MAX_RANK];
  for (int i = 0; i < rank; i++)
    sizes[i] = divisor_of(i < dense->rank ? dense->shape[dense->rank - 1 - i] : 1);
  define_number(kernel, "RANK", rank);
  define_number(kernel, "STEPS", steps);
  define_number(kernel, "LOOKUPS", plan->lookups);
  define_dtype(kernel, "INDEX", plan->lookups ? plan->tensors[INDICES].dtype : CLOPS_I64);
  launch_index_reaches(kernel, plan->table_span);
  pass_long(kernel, element_count(dense));
  pass_bytes(kernel, sizes, (size_t)rank * sizeof *sizes);
  pass_strides(kernel, &plan->tensors[TABLE], rank);
  pass_strides(kernel, dense, rank);
  pass_fault(kernel);
  for (int i = 0; i < plan->lookups; i++) {
    pass_tensor(kernel, &plan->tensors[INDICES + i]);
    pass_strides(kernel, &plan->tensors[INDICES + i], rank);
    PASS(kernel, plan->dimensions[i]);
  }
  return divide_up(element_count(dense), steps * kernel->group);
}

static clops_status run_loop(launch *kernel, const loop *plan) {
  const op_call *call = kernel->call;
  bool is_large = element_count(plan->tensors) > compute_units(call) * TUNED(call, index_wave);
  return launch_run(kernel, pass_loop(kernel, plan, is_large ? TUNED(call, index_steps) : 1));
}

static clops_status move(op_call *call, const selection *chosen, const clops_tensor *table,
                         const clops_tensor *dense, bool puts) {
  static const char *const units[] = {
      [1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "uint2", [16] = "uint4"};
  loop plan;
  plan_loop(&plan, chosen, table, dense);
  launch kernel;
  launch_begin(&kernel, call, "index/move", group_size(call, TUNED(call, index_group)));
  define_text(&kernel, "UNIT", units[join_elements(&plan)]);
  define_number(&kernel, "PUTS", puts);
  pass_tensor(&kernel, &plan.tensors[puts ? TABLE : DENSE]);
  pass_tensor(&kernel, &plan.tensors[puts ? DENSE : TABLE]);
  return run_loop(&kernel, &plan);
}

static int64_t selected_count(const selection *chosen) {
  clops_tensor dense = layout_contiguous(CLOPS_U8, selected_shape(chosen));
  return element_count(&dense);
}

static clops_status start_from(op_call *call, const clops_tensor *table, const clops_tensor *out) {
  return table == out ? CLOPS_OK : copy_tensor(call, table, out);
}

clops_status index_take(op_call *call, const selection *chosen, const clops_tensor *table,
                        const clops_tensor *out) {
  return selected_count(chosen) > 0 ? move(call, chosen, table, out, false) : CLOPS_OK;
}

clops_status index_put(op_call *call, const selection *chosen, const clops_tensor *table,
                       const clops_tensor *values, const clops_tensor *out) {
  TRY(start_from(call, table, out));
  return selected_count(chosen) > 0 ? move(call, chosen, out, values, true) : CLOPS_OK;
}

typedef struct addition {
  const selection *chosen;
  const clops_tensor *values;
  clops_scalar scale;
} addition;

/* Whether two elements can have the same place. */
static bool may_collide(const selection *chosen) {
  for (int dim = 0; dim < chosen->rank; dim++)
    if (chosen->along[dim] == NO_DIMENSION && chosen->shape[dim] > 1)
      return true;
  return false;
}

static void pass_terms(launch *kernel, const addition *job, const loop *plan, clops_dtype sum) {
  define_dtype(kernel, "SUM", sum);
  define_dtype(kernel, "T", job->values->dtype);
  pass_tensor(kernel, &plan->tensors[DENSE]);
  pass_number(kernel, job->values->dtype, job->scale);
}

static clops_status add_directly(op_call *call, const addition *job, const clops_tensor *sums) {
  loop plan;
  plan_loop(&plan, job->chosen, sums, job->values);
  launch kernel;
  launch_begin(&kernel, call, "index/add", group_size(call, TUNED(call, index_group)));
  define_number(&kernel, "COLLIDE", may_collide(job->chosen));
  pass_tensor(&kernel, sums);
  pass_terms(&kernel, job, &plan, sums->dtype);
  return run_loop(&kernel, &plan);
}

static clops_status settle(op_call *call, const clops_tensor *partials, int64_t rows,
                           const clops_tensor *table, const clops_tensor *out) {
  clops_tensor pair[] = {*out, *table};
  merge_dimensions(pair, COUNT_OF(pair));
  launch kernel;
  launch_begin(&kernel, call, "index/settle", group_size(call, SETTLE_GROUP));
  int team = group_size(call, SETTLE_TEAM);
  define_dtype(&kernel, "T", out->dtype);
  define_number(&kernel, "RANK", pair->rank);
  define_number(&kernel, "TEAM", team);
  define_number(&kernel, "MOST_ROWS", TALLY_ROWS);
  for (size_t i = 0; i < COUNT_OF(pair); i++) {
    pass_tensor(&kernel, &pair[i]);
    pass_walk(&kernel, &pair[i]);
  }
  pass_tensor(&kernel, partials);
  pass_long(&kernel, element_count(out));
  pass_long(&kernel, rows);
  return launch_run(&kernel, divide_up(element_count(out), kernel.group / team));
}

static int64_t most_tallied(const op_call *call, clops_dtype sum) {
  return smaller(TUNED(call, index_tally_bytes), local_memory(call)) / dtype_size(sum);
}

/* Terms crowd into a small table, so groups sum them apart in local memory. */
static clops_status add_by_tally(op_call *call, const addition *job, const clops_tensor *table,
                                 const clops_tensor *out) {
  clops_tensor cells = layout_contiguous(dtype_computed_as(out->dtype), shape_of(out)), partials;
  TRY(call_scratch(call, cells.dtype, TALLY_ROWS * element_count(out), &partials));
  loop plan;
  plan_loop(&plan, job->chosen, &cells, job->values);
  launch kernel;
  launch_begin(&kernel, call, "index/tally", group_size(call, TUNED(call, index_tally_group)));
  define_number(&kernel, "MOST_CELLS", most_tallied(call, cells.dtype));
  pass_tensor(&kernel, &partials);
  pass_long(&kernel, element_count(out));
  pass_terms(&kernel, job, &plan, cells.dtype);
  int64_t steps = smaller(TUNED(call, index_steps), TUNED(call, index_tally_group) / kernel.group);
  int64_t rows = smaller(pass_loop(&kernel, &plan, steps), TALLY_ROWS);
  TRY(launch_run(&kernel, rows));
  return settle(call, &partials, rows, table, out);
}

/* Casts the selected elements of one table into another, and leaves the rest. */
static clops_status cast_selected(op_call *call, const selection *chosen, const clops_tensor *from,
                                  const clops_tensor *to) {
  clops_tensor taken, cast;
  TRY(call_temporary(call, layout_contiguous(from->dtype, selected_shape(chosen)), &taken));
  TRY(call_temporary(call, layout_contiguous(to->dtype, selected_shape(chosen)), &cast));
  TRY(move(call, chosen, from, &taken, false));
  TRY(copy_tensor(call, &taken, &cast));
  return move(call, chosen, to, &cast, true);
}

/* Narrow dtypes have no atomics and must round once, so a wide copy takes the terms. */
static clops_status add_widened(op_call *call, const addition *job, const clops_tensor *table,
                                const clops_tensor *out) {
  clops_tensor sums;
  TRY(call_temporary(call, layout_like(dtype_computed_as(out->dtype), out), &sums));
  bool is_sparse = element_count(out) >= TUNED(call, index_sparse_least) &&
                   element_count(out) / SPARSE_RATIO > selected_count(job->chosen);
  TRY(is_sparse ? cast_selected(call, job->chosen, table, &sums) : copy_tensor(call, table, &sums));
  TRY(add_directly(call, job, &sums));
  if (!is_sparse)
    return copy_tensor(call, &sums, out);
  TRY(start_from(call, table, out));
  return cast_selected(call, job->chosen, &sums, out);
}

clops_status index_add(op_call *call, const selection *chosen, const clops_tensor *table,
                       const clops_tensor *values, clops_scalar scale, const clops_tensor *out) {
  if (selected_count(chosen) == 0)
    return start_from(call, table, out);
  clops_dtype sum = dtype_computed_as(out->dtype);
  addition job = {chosen, values, dtype_in(sum, FLOATS) ? scale : scalar_cast(scale, out->dtype)};
  if (may_collide(chosen) && element_count(out) <= most_tallied(call, sum))
    return add_by_tally(call, &job, table, out);
  if (may_collide(chosen) && sum != out->dtype)
    return add_widened(call, &job, table, out);
  TRY(start_from(call, table, out));
  return add_directly(call, &job, out);
}

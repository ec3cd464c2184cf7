/* Sharing out a reduction: the kernel, the width of its loads, its teams, and when to split. */
#include "engines/reduce/plan.h"

#include "runtime/tuning/tuning.h"

/* The usual group, and the largest, which serves where there are few results. */
POWER_OF_TWO_TUNABLE(reduce_group, 256, 64, 32, 1024);
POWER_OF_TWO_TUNABLE(reduce_large_group, 1024, 64, 32, 1024);
/* The work-items that keep a compute unit busy. */
TUNABLE(reduce_unit_items, 1024, 256, 1, 65536);
/* What a work-item has in flight, and what it should read before a team grows. */
POWER_OF_TWO_TUNABLE(reduce_flight_bytes, 64, 1, 1, 256);
POWER_OF_TWO_TUNABLE(reduce_item_loads, 2, 64, 1, 1024);
/* The widths of a strip of columns: where there are enough strips, and at least. */
POWER_OF_TWO_TUNABLE(reduce_strip_bytes, 128, 128, 16, 512);
POWER_OF_TWO_TUNABLE(reduce_narrow_strip_bytes, 32, 64, 16, 512);
/* What a compute unit reads in the time that a second launch takes. */
TUNABLE(reduce_split_bytes, 384 << 10, 64 << 10, 0, INT32_MAX);
/* The most elements of a work-item where each result has a group, and loads are not vectors. */
TUNABLE(reduce_small_loads, 8, 0, 0, 16);

enum {
  VECTOR_BYTES = 16,
  MOST_COLUMNS = 8, /* In a vector, since each has a state in registers. */
  MOST_STEPS = 16,
  MOST_ITEM_LOADS = 1 << 14, /* Which bounds the rounding error of a running sum. */
  TILE_PADDING = 64
};

static int64_t last_stride(const clops_tensor *tensor) {
  return tensor->stride[tensor->rank - 1];
}

/* The greatest power of two up to `limit` that divides all the strides. */
static int stride_alignment(const clops_tensor *tensor, int limit) {
  for (int dim = 0; dim < tensor->rank; dim++)
    if (tensor->shape[dim] > 1)
      limit = (int)power_of_two_in(tensor->stride[dim], limit);
  return limit;
}

static void choose_row_loads(reduce_plan *plan) {
  const clops_tensor *kept = &plan->kept, *reduced = &plan->reduced;
  int widest = VECTOR_BYTES / plan->element_bytes;
  int64_t length = reduced->shape[reduced->rank - 1];
  int aligned = vector_width(reduced, stride_alignment(kept, widest));
  /* A vector that covers the end of the last row must not pass the end of the tensor. */
  int64_t end = kept->offset + element_span(kept) + element_span(reduced) - 1;
  int covering = (int)power_of_two_in(end, smaller(widest, power_of_two_below(length / 2)));
  plan->ragged = plan->may_be_ragged && last_stride(reduced) == 1 && covering > aligned;
  plan->vector = plan->ragged ? covering : aligned;
  plan->row_vectors = divide_up(length + plan->vector - aligned, plan->vector);
  plan->loads = element_count(reduced) / length * plan->row_vectors;
}

static void choose_column_loads(reduce_plan *plan) {
  int widest = (int)smaller(VECTOR_BYTES / plan->element_bytes, MOST_COLUMNS);
  plan->ragged = false;
  plan->vector = vector_width(&plan->kept, stride_alignment(&plan->reduced, widest));
  plan->loads = element_count(&plan->reduced);
}

static int vector_bytes(const reduce_plan *plan) {
  return plan->vector * plan->element_bytes;
}

static int64_t team_count(const reduce_plan *plan) {
  return element_count(&plan->kept) / (plan->along_rows ? 1 : plan->vector);
}

static int64_t device_items(const op_call *call) {
  return compute_units(call) * TUNED(call, reduce_unit_items);
}

/* The group `wanted`, or the largest whose states fit in local memory. */
static int fitting_group(const op_call *call, const reduce_plan *plan, int64_t wanted) {
  int group = group_size(call, wanted), tile_rows = plan->along_rows ? 0 : plan->vector;
  while (group > 1 && (group + (int64_t)tile_rows * (group + TILE_PADDING)) * plan->state_bytes >
                          local_memory(call))
    group /= 2;
  return group;
}

/* The teams side by side in a strip of columns, which narrows while compute units would idle. */
static int64_t strip_lanes(const op_call *call, const reduce_plan *plan, bool may_narrow) {
  int64_t bytes = TUNED(call, reduce_strip_bytes), width = team_count(plan) * vector_bytes(plan);
  while (may_narrow && bytes > TUNED(call, reduce_narrow_strip_bytes) &&
         2 * divide_up(width, bytes) <= compute_units(call))
    bytes /= 2;
  int64_t lanes = power_of_two_above(team_count(plan));
  /* Narrower strips would each be another program, and read no less memory. */
  if (lanes > 1 && call->device->gpu_shapes)
    lanes = larger(lanes, VECTOR_BYTES / vector_bytes(plan));
  return smaller(bytes / vector_bytes(plan), lanes);
}

static void shape_groups(const op_call *call, reduce_plan *plan, bool split) {
  int usual = fitting_group(call, plan, TUNED(call, reduce_group));
  int largest = split ? usual : fitting_group(call, plan, TUNED(call, reduce_large_group));
  int64_t lanes = plan->along_rows ? 1 : smaller(strip_lanes(call, plan, !split), largest);
  int64_t useful = power_of_two_above(divide_up(plan->loads, TUNED(call, reduce_item_loads)));
  int64_t filling = power_of_two_below(device_items(call) / team_count(plan));
  /* Along rows a large team reads adjacent memory, so it is welcome on a full device too. */
  if (plan->along_rows)
    filling = larger(filling, usual);
  plan->team = (int)smaller(smaller(useful, filling), largest / lanes);
  plan->group = (int)larger(usual, lanes * plan->team);
  plan->groups_across = divide_up(team_count(plan) * plan->team, plan->group);
}

static bool is_worth_splitting(const op_call *call, const reduce_plan *plan) {
  int64_t bytes = team_count(plan) * plan->loads * vector_bytes(plan);
  int64_t saved = bytes / plan->groups_across - bytes / compute_units(call);
  return saved > TUNED(call, reduce_split_bytes) || plan->loads / plan->team > MOST_ITEM_LOADS;
}

/* A few short rows take one round of loads anyway, so all their lengths share a program. */
static bool plan_if_small(const op_call *call, reduce_plan *plan) {
  plan->vector = 1;
  int group = fitting_group(call, plan, TUNED(call, reduce_group));
  int64_t steps = TUNED(call, reduce_small_loads), count = element_count(&plan->reduced);
  if (element_count(&plan->kept) > compute_units(call) || count > steps * group)
    return false;
  plan->along_rows = true;
  plan->ragged = false;
  plan->row_vectors = plan->reduced.shape[plan->reduced.rank - 1];
  plan->loads = count;
  plan->group = plan->team = group;
  plan->steps = (int)steps;
  plan->groups_across = element_count(&plan->kept);
  plan->parts = 1;
  return true;
}

/* Likewise a few short columns, where they have no vectors. A work-item takes a whole one. */
static bool plan_if_short_columns(const op_call *call, reduce_plan *plan) {
  int64_t steps = TUNED(call, reduce_small_loads);
  if (plan->vector > 1 || plan->loads > steps || team_count(plan) * steps > device_items(call))
    return false;
  plan->group = fitting_group(call, plan, TUNED(call, reduce_group));
  plan->team = 1;
  plan->steps = (int)steps;
  plan->groups_across = divide_up(team_count(plan), plan->group);
  plan->parts = 1;
  return true;
}

void plan_reduction(const op_call *call, reduce_plan *plan) {
  int64_t kept_stride = element_count(&plan->kept) > 1 ? last_stride(&plan->kept) : 0;
  plan->along_rows = element_count(&plan->reduced) > 1 &&
                     (kept_stride == 0 || last_stride(&plan->reduced) < kept_stride);
  if ((plan->along_rows || element_count(&plan->kept) == 1) && plan_if_small(call, plan))
    return;
  if (plan->along_rows)
    choose_row_loads(plan);
  else
    choose_column_loads(plan);
  if (!plan->along_rows && plan_if_short_columns(call, plan))
    return;

  shape_groups(call, plan, false);
  bool split = is_worth_splitting(call, plan);
  if (split)
    shape_groups(call, plan, true);
  int64_t item_loads = divide_up(plan->loads, plan->team);
  /* Up to two inputs each get the whole flight. More share that, or their registers would spill. */
  int64_t flight = TUNED(call, reduce_flight_bytes) / power_of_two_above((plan->tensors + 1) / 2);
  int64_t steps = clamped(flight / vector_bytes(plan), 1, MOST_STEPS);
  plan->steps = (int)smaller(steps, larger(power_of_two_above(item_loads), 2));
  plan->parts = 1;
  if (split)
    plan->parts = clamped(device_items(call) / plan->group / plan->groups_across,
                          divide_up(item_loads, MOST_ITEM_LOADS), divide_up(item_loads, steps));
}

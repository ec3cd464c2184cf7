/* Which units of a reference run, and which of their values are stated. */
#include "reference/call.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
  FEWEST_UNITS = 3, /* The first, the last and one between, whatever they cost. */
  FEWEST_VALUES_PER_UNIT = 16,
  BORDER_WIDTH = 3
};

bool split_into(reference_call *call, extents units, int64_t cost) {
  call->units = units;
  call->unit_cost = cost > 1 ? cost : 1;
  return true;
}

bool split_by_element(reference_call *call, int result, int64_t cost) {
  return split_into(call, call->results[result].shape, cost);
}

static int64_t random_below(int64_t limit, int64_t stream, int64_t counter) {
  uint32_t seed = random_bits(0, (uint64_t)stream);
  uint64_t bits =
      (uint64_t)random_bits(seed, (uint64_t)counter) << 32 | random_bits(~seed, (uint64_t)counter);
  return (int64_t)(bits % (uint64_t)limit);
}

int64_t next_sampled(const reference_call *call, int64_t current, int64_t count) {
  int64_t last_border = count - BORDER_WIDTH;
  if (count <= call->values_per_unit || current + 1 < BORDER_WIDTH || current >= last_border)
    return current + 1;
  int64_t mean_step = count / call->values_per_unit;
  int64_t next = current + 1 + random_below(2 * mean_step, call->current_unit, current);
  return next < last_border ? next : last_border;
}

/* In every other sample, each coordinate is as likely as not to lie at or near an end. */
static int64_t sampled_unit(const extents *units, int64_t sample) {
  int64_t index[CLOPS_MAX_RANK];
  for (int dim = 0; dim < units->rank; dim++) {
    int64_t size = units->size[dim];
    int64_t side = sample % 2 ? random_below(4, sample, CLOPS_MAX_RANK + dim) : -1;
    bool at_border = (side == 0 || side == 1) && size > BORDER_WIDTH;
    index[dim] = random_below(at_border ? BORDER_WIDTH : size, sample, dim);
    if (side == 1)
      index[dim] = size - 1 - index[dim];
  }
  return extents_position(units, index);
}

static int compare_units(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

static void run_unit(reference_call *call, int64_t unit) {
  call->current_unit = unit;
  call->reference->unit(call, unit);
}

static void run_sample(reference_call *call, int64_t count) {
  int64_t *units = allocate((size_t)count, sizeof *units);
  units[1] = extents_count(&call->units) - 1;
  for (int64_t sample = 2; sample < count; sample++)
    units[sample] = sampled_unit(&call->units, sample);
  qsort(units, (size_t)count, sizeof *units, compare_units);
  for (int64_t i = 0; i < count && !call->has_failed; i++)
    if (i == 0 || units[i] != units[i - 1])
      run_unit(call, units[i]);
  free(units);
}

static int64_t stated_value_count(const reference_call *call) {
  int64_t count = 0;
  for (size_t i = 0; i < call->result_count; i++)
    if (call->results[i].values == VALUES_STATED)
      count += extents_count(&call->results[i].shape);
  return count;
}

/* A reference that forgot an element would pass any value there. */
static bool covers_result(reference_call *call, size_t number_of_result) {
  const declared_result *result = &call->results[number_of_result];
  int64_t count = extents_count(&result->shape), missing = 0;
  bool *is_stated = allocate((size_t)count, sizeof *is_stated);
  for (size_t i = 0; i < result->expected_count; i++)
    is_stated[result->expected[i].position] = true;
  while (missing < count && is_stated[missing])
    missing++;
  free(is_stated);
  return missing == count ||
         problem_set(&call->why, "the reference omits position %" PRId64 " of result %zu", missing,
                     number_of_result);
}

static bool covers_results(reference_call *call) {
  for (size_t i = 0; i < call->result_count; i++) {
    if (call->results[i].values == VALUES_JUDGED && !call->reference->judge)
      return problem_set(&call->why, "the reference has no judge for result %zu", i);
    if (call->is_complete && call->results[i].values == VALUES_STATED && !covers_result(call, i))
      return false;
  }
  return true;
}

static int64_t larger(int64_t a, int64_t b) {
  return a > b ? a : b;
}

bool reference_call_run(reference_call *call, sample_budget budget) {
  int64_t units = extents_count(&call->units), values = stated_value_count(call);
  int64_t affordable = budget.reads / larger(call->unit_cost, 1);
  if (values > budget.values) {
    int64_t values_each = larger(values / larger(units, 1), 1);
    int64_t fewest_each =
        values_each < FEWEST_VALUES_PER_UNIT ? values_each : FEWEST_VALUES_PER_UNIT;
    if (affordable > budget.values / fewest_each)
      affordable = budget.values / fewest_each;
  }
  int64_t count = larger(affordable, FEWEST_UNITS);
  count = count < units ? count : units;
  call->is_complete = count == units && values <= budget.values;
  call->values_per_unit = call->is_complete
                              ? INT64_MAX
                              : larger(budget.values / larger(count, 1), FEWEST_VALUES_PER_UNIT);
  if (count < units)
    run_sample(call, count);
  else
    for (int64_t unit = 0; unit < units && !call->has_failed; unit++)
      run_unit(call, unit);
  return !call->has_failed && covers_results(call);
}

/* References of cat and stack. A unit is a tensor of the list and an index before `dim`. */
#include "reference/reference.h"

typedef struct join {
  const host_tensor *parts;
  int64_t *begins; /* Of each part within a row: all that follows an index before `dim`. */
  int64_t rows, count;
} join;

static clops_dtype common_dtype(const host_tensor *parts, size_t count) {
  clops_dtype dtype = parts->dtype;
  for (size_t i = 1; i < count; i++)
    dtype = promoted_dtype(dtype, parts[i].dtype);
  return dtype;
}

static bool declare_joined(reference_call *call, extents shape, int dim) {
  size_t count = 0;
  join *state = reference_state(call, sizeof *state);
  state->parts = tensors_argument(call, "tensors", &count);
  state->count = (int64_t)count;
  state->rows = extents_product(&shape, 0, dim);
  state->begins = reference_memory(call, count + 1, sizeof(int64_t));
  for (size_t i = 0; i < count && state->rows > 0; i++)
    state->begins[i + 1] = state->begins[i] + state->parts[i].count / state->rows;
  declare_result(call, common_dtype(state->parts, count), shape);
  return split_into(call, EXTENTS(state->rows, state->count),
                    state->begins[count] / (state->count + 1) + 1);
}

static void joined_run(reference_call *call, int64_t unit) {
  const join *state = reference_state(call, sizeof *state);
  int64_t row = unit / state->count, part = unit % state->count;
  int64_t begin = state->begins[part], length = state->begins[part + 1] - begin;
  FOR_SAMPLED(i, call, length)
  expect_exact(call, 0, row * state->begins[state->count] + begin + i,
               number_at(&state->parts[part], row * length + i));
}

static bool plan_cat(reference_call *call) {
  size_t count = 0;
  const host_tensor *parts = tensors_argument(call, "tensors", &count);
  if (count == 0)
    return refuse_call(call, "the list is empty");
  const extents passed_over = EXTENTS(0);
  extents shape = passed_over;
  int dim = 0;
  for (size_t i = 0, joined = 0; i < count; i++) {
    extents own = parts[i].shape;
    if (extents_equal(&own, &passed_over))
      continue;
    dim = extents_dim(&own, integer_argument(call, "dim"));
    if (own.rank == 0 || dim < 0)
      return refuse_call(call, "a tensor lacks the dimension");
    if (joined++ == 0) {
      shape = own;
      continue;
    }
    own.size[dim] = shape.size[dim] += own.size[dim];
    if (!extents_equal(&own, &shape))
      return refuse_call(call, "the shapes differ in another dimension");
  }
  return declare_joined(call, shape, dim);
}

static bool plan_stack(reference_call *call) {
  size_t count = 0;
  const host_tensor *parts = tensors_argument(call, "tensors", &count);
  if (count == 0 || parts->shape.rank == CLOPS_MAX_RANK)
    return refuse_call(call, "the list is empty, or its tensors have the most dimensions");
  for (size_t i = 1; i < count; i++)
    if (!extents_equal(&parts[i].shape, &parts->shape))
      return refuse_call(call, "the shapes differ");
  extents shape = {.rank = parts->shape.rank + 1};
  int dim = extents_dim(&shape, integer_argument(call, "dim"));
  if (dim < 0)
    return refuse_call(call, "dim is out of range");
  for (int d = 0; d < shape.rank; d++)
    shape.size[d] = d == dim ? (int64_t)count : parts->shape.size[d - (d > dim)];
  return declare_joined(call, shape, dim);
}

REFERENCE(cat, "aten.cat.default", .plan = plan_cat, .unit = joined_run)
REFERENCE(stack, "aten.stack.default", .plan = plan_stack, .unit = joined_run)

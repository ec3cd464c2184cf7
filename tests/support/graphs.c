#include "graphs.h"

#include "reference/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The host follows the strides, so that no copy needs a program. */
double *elements_of(const clops_tensor *tensor) {
  size_t size = clops_buffer_size(tensor->buffer);
  int64_t count = clops_tensor_count(tensor);
  char *data = allocate(size, 1);
  double *elements = allocate((size_t)count, sizeof *elements);
  if (size > 0)
    ASSERT_OK(clops_buffer_read(tensor->buffer, 0, data, size));
  for (int64_t i = 0; i < count; i++) {
    int64_t at = tensor->offset, rest = i;
    for (int dim = tensor->rank - 1; dim >= 0; rest /= tensor->shape[dim--])
      at += rest % tensor->shape[dim] * tensor->stride[dim];
    elements[i] =
        number_load(tensor->dtype, data + (size_t)at * clops_dtype_size(tensor->dtype)).real;
  }
  free(data);
  return elements;
}

void assert_near(const char *label, const clops_tensor *found, const clops_tensor *expected,
                 double slack) {
  char layout[256];
  snprintf(layout, sizeof layout, "%s", layout_text(expected));
  ck_assert_msg(strcmp(layout_text(found), layout) == 0, "%s is %s, not %s", label,
                layout_text(found), layout);
  double *ours = elements_of(found), *theirs = elements_of(expected);
  for (int64_t i = 0; i < clops_tensor_count(found); i++)
    if (ours[i] != theirs[i] && !(fabs(ours[i] - theirs[i]) <= slack) &&
        !(isnan(ours[i]) && isnan(theirs[i])))
      ck_abort_msg("%s, %s: element %d is %.9g, not %.9g", label, layout, (int)i, ours[i],
                   theirs[i]);
  free(ours);
  free(theirs);
}

double epsilon_of(clops_dtype dtype) {
  return dtype == CLOPS_BF16  ? 0x1p-7
         : dtype == CLOPS_F16 ? 0x1p-10
         : dtype == CLOPS_F32 ? 0x1p-23
         : dtype == CLOPS_F64 ? 0x1p-52
                              : 0;
}

/* Another order of sums can tip each rounding to a half, which an f32 result may have passed. */
static void assert_alike(const char *label, const chain_tensors *found,
                         const chain_tensors *expected, clops_dtype half) {
  ck_assert_uint_eq(found->count, expected->count);
  for (size_t i = 0; i < expected->count; i++) {
    const clops_tensor *tensor = &expected->each[i];
    double *elements = elements_of(tensor), largest = 0;
    for (int64_t at = 0; at < clops_tensor_count(tensor); at++)
      largest = fmax(largest, fabs(elements[at]));
    free(elements);
    assert_near(label, &found->each[i], tensor,
                epsilon_of(tensor->dtype) ? largest * epsilon_of(half) : 0);
  }
}

void assert_chain_is_right(clops_context *context, const chain *which, const int64_t sizes[3],
                           clops_dtype half) {
  clops_scope_begin();
  chain_tensors inputs[3], found;
  for (int i = 0; i < 3; i++) { /* The first serves only the recording. */
    clops_context_seed(context, i > 0);
    inputs[i] = chain_inputs(context, which, sizes, half);
  }
  clops_graph *graph = chain_record(context, which, &inputs[0], &found);
  clops_context_seed(context, 2);
  clops_graph_replay(graph, list_of(&inputs[1]), found.each, found.count);
  clops_graph_release(graph);
  clops_context_seed(context, 2);
  chain_tensors expected = chain_run(context, which, &inputs[2]);
  if (clops_scope_status() == CLOPS_OK) {
    assert_alike(which->name, &found, &expected, half);
    assert_alike(which->name, &inputs[1], &inputs[2], half);
  }
  ASSERT_OK(clops_scope_end());
}

/* Turns bound arguments into a call of the library, and measures the memory that it takes. */
#include "cases/case.h"

#include <stdlib.h>

/* Enough for every operator that returns no list. */
enum { FIRST_CAPACITY = 8 };

/* a * b + c, or UINT64_MAX if that is more. */
static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c) {
  return b && a > (UINT64_MAX - c) / b ? UINT64_MAX : a * b + c;
}

uint64_t case_storage_bytes(const clops_tensor *layout) {
  uint64_t elements = (uint64_t)layout->offset + 1;
  for (int32_t d = 0; d < layout->rank; d++) {
    if (layout->shape[d] == 0)
      return 0;
    elements = multiply_add((uint64_t)layout->shape[d] - 1, (uint64_t)layout->stride[d], elements);
  }
  return multiply_add(elements, clops_dtype_size(layout->dtype), 0);
}

bool case_row_major(clops_tensor *layout) {
  uint64_t stride = 1;
  for (int32_t d = layout->rank - 1; d >= 0; d--) {
    layout->stride[d] = (int64_t)stride;
    stride = multiply_add(stride, layout->shape[d] ? (uint64_t)layout->shape[d] : 1, 0);
    if (stride > INT64_MAX)
      return false;
  }
  return true;
}

void case_call_make(const case_arguments *bound, case_call *call) {
  *call = (case_call){.values = allocate(bound->count, sizeof(clops_value)), .count = bound->count};
  for (size_t i = 0; i < bound->count; i++)
    call->tensor_count += bound->values[i].tensor_count;
  call->tensors = allocate(call->tensor_count, sizeof(clops_tensor));
  call->results =
      (clops_results){allocate(FIRST_CAPACITY, sizeof(clops_tensor)), FIRST_CAPACITY, 0};
  clops_tensor *next = call->tensors;
  for (size_t i = 0; i < bound->count; i++) {
    const case_value *argument = &bound->values[i];
    call->values[i] = argument->value;
    if (argument->value.kind == CLOPS_KIND_TENSOR)
      call->values[i].as.tensor = next;
    if (argument->value.kind == CLOPS_KIND_TENSORS)
      call->values[i].as.tensors = (clops_tensors){next, argument->tensor_count};
    for (size_t j = 0; j < argument->tensor_count; j++)
      *next++ = argument->tensors[j].layout;
  }
}

clops_status case_call_run(case_call *call, clops_context *context, const clops_operator *op) {
  clops_results *results = &call->results;
  clops_status status = clops_call(context, op, call->values, call->count, results);
  if (status == CLOPS_OK || results->count <= results->capacity)
    return status;
  free(results->slots);
  size_t capacity = results->count < MAX_TENSORS ? results->count : MAX_TENSORS;
  *results = (clops_results){allocate(capacity, sizeof(clops_tensor)), capacity, 0};
  return clops_call(context, op, call->values, call->count, results);
}

void case_call_free(case_call *call) {
  for (size_t i = 0; i < call->tensor_count; i++)
    clops_tensor_release(&call->tensors[i]);
  for (size_t i = 0; i < call->results.capacity; i++)
    clops_tensor_release(&call->results.slots[i]);
  free(call->values);
  free(call->tensors);
  free(call->results.slots);
  *call = (case_call){0};
}

uint64_t case_arguments_bytes(const case_arguments *bound, const clops_operator *op) {
  case_call call;
  case_call_make(bound, &call);
  uint64_t bytes = 0;
  for (size_t i = 0; i < call.tensor_count; i++)
    bytes = multiply_add(case_storage_bytes(&call.tensors[i]), 1, bytes);
  if (case_call_run(&call, NULL, op) != CLOPS_OK)
    bytes = UINT64_MAX;
  const clops_parameter *result = NULL;
  for (size_t i = 0; bytes != UINT64_MAX && i < call.results.count; i++) {
    if (clops_operator_result(op, i)) /* Else the last, a list, goes on. */
      result = clops_operator_result(op, i);
    if (result && !(result->flags & CLOPS_PARAMETER_VIEW))
      bytes = multiply_add(case_storage_bytes(&call.results.slots[i]), 1, bytes);
  }
  case_call_free(&call);
  return bytes;
}

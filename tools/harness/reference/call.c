/* A reference's call: finding the reference, its arguments and its memory. */
#include "reference/call.h"

#include <stdlib.h>
#include <string.h>

#define ENTRY(identifier) extern const reference reference_for_##identifier;
#include "references.inc"
#undef ENTRY

static const reference *const references[] = {
#define ENTRY(identifier) &reference_for_##identifier,
#include "references.inc"
#undef ENTRY
    NULL};

const reference *reference_find(const char *aten_name) {
  const reference *const *entry = references;
  while (*entry && strcmp((*entry)->name, aten_name) != 0)
    entry++;
  return *entry;
}

static void create_tensors(reference_call *call) {
  size_t count = 0;
  for (size_t i = 0; i < call->bound->count; i++)
    count += call->bound->values[i].tensor_count;
  call->tensors = allocate(count, sizeof *call->tensors);
  for (size_t i = 0; i < call->bound->count; i++) {
    const case_value *argument = &call->bound->values[i];
    for (size_t j = 0; j < argument->tensor_count; j++, call->tensor_count++)
      host_tensor_create(&call->tensors[call->tensor_count], &argument->tensors[j],
                         (uint32_t)call->tensor_count);
  }
}

void reference_call_create(reference_call *call, const clops_operator *op,
                           const case_arguments *bound) {
  *call = (reference_call){.name = clops_operator_name(op), .bound = bound, .units = EXTENTS(0)};
  call->reference = reference_find(call->name);
  create_tensors(call);
}

bool reference_call_plan(reference_call *call) {
  if (!call->reference)
    return problem_set(&call->why, "%s has no host reference", call->name);
  if (!call->reference->plan(call) && !call->has_failed)
    return problem_set(&call->why, "the reference's plan failed without a reason");
  return !call->has_failed;
}

void reference_call_free(reference_call *call) {
  for (size_t i = 0; i < call->tensor_count; i++)
    host_tensor_free(&call->tensors[i]);
  for (size_t i = 0; i < call->result_count; i++)
    free(call->results[i].expected);
  for (size_t i = 0; i < call->memory_count; i++)
    free(call->memory[i]);
  free(call->tensors);
  free(call->results);
  free((void *)call->memory);
  *call = (reference_call){0};
}

const char *reference_tensor_name(const reference_call *call, size_t tensor) {
  const case_value *argument = call->bound->values;
  for (; tensor >= argument->tensor_count; argument++)
    tensor -= argument->tensor_count;
  return argument->keyword;
}

clops_value value_argument(const reference_call *call, const char *name) {
  const case_value *argument = case_argument(call->bound, name);
  return argument ? argument->value : clops_none();
}

bool has_argument(const reference_call *call, const char *name) {
  return value_argument(call, name).kind != CLOPS_KIND_NONE;
}

host_tensor *tensors_argument(const reference_call *call, const char *name, size_t *count) {
  const case_value *argument = case_argument(call->bound, name);
  *count = argument ? argument->tensor_count : 0;
  if (*count == 0)
    return NULL;
  host_tensor *first = call->tensors;
  for (const case_value *earlier = call->bound->values; earlier < argument; earlier++)
    first += earlier->tensor_count;
  return first;
}

host_tensor *tensor_argument(const reference_call *call, const char *name) {
  size_t count = 0;
  return tensors_argument(call, name, &count);
}

number number_argument(const reference_call *call, const char *name) {
  clops_value value = value_argument(call, name);
  if (value.kind == CLOPS_KIND_BOOL || value.kind == CLOPS_KIND_INT)
    return integer_number(value.as.integer);
  if (value.kind == CLOPS_KIND_FLOAT)
    return real_number(value.as.real);
  const host_tensor *tensor = tensor_argument(call, name);
  return tensor && tensor->count > 0 ? number_at(tensor, 0) : integer_number(0);
}

int64_t integer_argument(const reference_call *call, const char *name) {
  return number_cast(number_argument(call, name), CLOPS_I64).integer;
}

double real_argument(const reference_call *call, const char *name) {
  return number_argument(call, name).real;
}

bool flag_argument(const reference_call *call, const char *name) {
  return real_argument(call, name) != 0;
}

clops_ints integers_argument(const reference_call *call, const char *name) {
  const case_value *argument = case_argument(call->bound, name);
  if (argument && argument->value.kind == CLOPS_KIND_INT)
    return (clops_ints){&argument->value.as.integer, 1};
  return argument && argument->value.kind == CLOPS_KIND_INTS ? argument->value.as.ints
                                                             : CLOPS_NO_INTS;
}

const char *reference_name(const reference_call *call) {
  return call->name;
}

const void *reference_variant(const reference_call *call) {
  return call->reference->variant;
}

bool refuse_call(reference_call *call, const char *why) {
  if (call->has_failed)
    return false;
  call->is_refused = call->has_failed = true;
  return problem_set(&call->why, "%s", why);
}

void *reference_memory(reference_call *call, size_t count, size_t size) {
  call->memory = (void **)grow_array((void *)call->memory, &call->memory_capacity,
                                     call->memory_count + 1, sizeof *call->memory);
  return call->memory[call->memory_count++] = allocate(count, size);
}

void *reference_state(reference_call *call, size_t size) {
  if (!call->state)
    call->state = reference_memory(call, 1, size);
  return call->state;
}

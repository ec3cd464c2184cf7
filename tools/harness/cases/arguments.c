/* Copies and frees arguments, and binds them to an operator's parameters. */
#include "cases/case.h"

#include <stdlib.h>
#include <string.h>

static case_value copy_value(const case_value *from) {
  case_value to = *from;
  clops_value *value = &to.value;
  if (from->keyword)
    to.keyword = copy_string(from->keyword);
  if (value->kind == CLOPS_KIND_STRING)
    value->as.string = copy_string(value->as.string);
  if (value->kind == CLOPS_KIND_INTS)
    value->as.ints.data = copy_memory(value->as.ints.data, value->as.ints.count, sizeof(int64_t));
  if (value->kind == CLOPS_KIND_FLOATS)
    value->as.floats.data =
        copy_memory(value->as.floats.data, value->as.floats.count, sizeof(double));
  if (from->tensors)
    to.tensors = copy_memory(from->tensors, from->tensor_count, sizeof(case_tensor));
  for (size_t i = 0; to.tensors && i < to.tensor_count; i++)
    if (to.tensors[i].data)
      to.tensors[i].data =
          copy_memory(to.tensors[i].data, to.tensors[i].data_count, sizeof(case_number));
  return to;
}

static void free_value(case_value *argument) {
  const clops_value *value = &argument->value;
  free((void *)argument->keyword);
  if (value->kind == CLOPS_KIND_STRING)
    free((void *)value->as.string);
  if (value->kind == CLOPS_KIND_INTS)
    free((void *)value->as.ints.data);
  if (value->kind == CLOPS_KIND_FLOATS)
    free((void *)value->as.floats.data);
  for (size_t i = 0; i < argument->tensor_count; i++)
    free(argument->tensors[i].data);
  free(argument->tensors);
}

void case_arguments_copy(const case_arguments *from, case_arguments *to) {
  case_arguments copy = {allocate(from->count, sizeof(case_value)), from->count};
  for (size_t i = 0; i < from->count; i++)
    copy.values[i] = copy_value(&from->values[i]);
  *to = copy;
}

void case_arguments_free(case_arguments *arguments) {
  for (size_t i = 0; i < arguments->count; i++)
    free_value(&arguments->values[i]);
  free(arguments->values);
  *arguments = (case_arguments){0};
}

case_value *case_argument(const case_arguments *bound, const char *name) {
  for (size_t i = 0; i < bound->count; i++)
    if (bound->values[i].keyword && strcmp(bound->values[i].keyword, name) == 0)
      return &bound->values[i];
  return NULL;
}

static bool takes(const clops_parameter *parameter, clops_kind kind) {
  return parameter->kinds & 1U << kind;
}

static void coerce_ints(clops_value *value, const clops_parameter *parameter) {
  clops_ints ints = value->as.ints;
  if (takes(parameter, CLOPS_KIND_FLOATS)) {
    double *floats = allocate(ints.count, sizeof *floats);
    for (size_t i = 0; i < ints.count; i++)
      floats[i] = (double)ints.data[i];
    *value = (clops_value){CLOPS_KIND_FLOATS, {.floats = {floats, ints.count}}};
    free((void *)ints.data);
  } else if (ints.count == 0 && takes(parameter, CLOPS_KIND_TENSORS)) {
    *value = (clops_value){.kind = CLOPS_KIND_TENSORS};
    free((void *)ints.data);
  }
}

/* Gives a list its parameter's kind. Numbers stay: the library takes an integer for a float. */
static void coerce(clops_value *value, const clops_parameter *parameter) {
  if (value->kind == CLOPS_KIND_INT && takes(parameter, CLOPS_KIND_INTS)) {
    clops_ints one = {copy_memory(&value->as.integer, 1, sizeof(int64_t)), 1};
    *value = (clops_value){CLOPS_KIND_INTS, {.ints = one}};
  } else if (value->kind == CLOPS_KIND_INTS) {
    coerce_ints(value, parameter);
  }
}

/* Copies the argument at `position` to its parameter's place. */
static bool place_argument(const case_value *argument, size_t position, const clops_operator *op,
                           case_arguments *bound, problem *why) {
  const char *name = clops_operator_name(op);
  size_t index = argument->keyword ? 0 : position;
  while (argument->keyword && index < bound->count &&
         strcmp(clops_operator_argument(op, index)->name, argument->keyword) != 0)
    index++;
  if (index >= bound->count)
    return argument->keyword
               ? problem_set(why, "%s has no argument named '%s'", name, argument->keyword)
               : problem_set(why, "%s takes at most %zu arguments", name, bound->count);
  const clops_parameter *parameter = clops_operator_argument(op, index);
  if (bound->values[index].keyword)
    return problem_set(why, "%s is given '%s' twice", name, parameter->name);
  case_value named = *argument;
  named.keyword = parameter->name;
  named.was_positional |= !argument->keyword;
  bound->values[index] = copy_value(&named);
  coerce(&bound->values[index].value, parameter);
  return true;
}

static bool fill_defaults(case_arguments *bound, const clops_operator *op, problem *why) {
  for (size_t i = 0; i < bound->count; i++) {
    const clops_parameter *parameter = clops_operator_argument(op, i);
    if (bound->values[i].keyword)
      continue;
    if (parameter->fallback.kind == CLOPS_KIND_DEFAULT)
      return problem_set(why, "%s needs the argument '%s'", clops_operator_name(op),
                         parameter->name);
    bound->values[i] = copy_value(&(case_value){
        .keyword = parameter->name, .value = parameter->fallback, .was_omitted = true});
    coerce(&bound->values[i].value, parameter);
  }
  return true;
}

bool case_arguments_bind(case_arguments *arguments, const clops_operator *op, problem *why) {
  case_arguments bound = {0};
  while (clops_operator_argument(op, bound.count))
    bound.count++;
  bound.values = allocate(bound.count, sizeof(case_value));
  bool placed = true;
  for (size_t i = 0; placed && i < arguments->count; i++)
    placed = place_argument(&arguments->values[i], i, op, &bound, why);
  if (!placed || !fill_defaults(&bound, op, why)) {
    case_arguments_free(&bound);
    return false;
  }
  case_arguments_free(arguments);
  *arguments = bound;
  return true;
}

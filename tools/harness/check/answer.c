/* Reads PyTorch's answers, and holds references and strides against them. */
#include "check/answer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DIGITS_OF_A_DOUBLE = 15 };

/* cJSON keeps numbers as doubles, so long integers are put in quotes first. */
cJSON *answer_parse(const char *line) {
  text_buffer quoted = {0};
  bool is_text = false;
  while (*line) {
    size_t length = is_text ? 0 : strspn(line, "+-.0123456789e");
    if (length > DIGITS_OF_A_DOUBLE && strspn(line, "-0123456789") == length) {
      text_printf(&quoted, "\"%.*s\"", (int)length, line);
    } else {
      if (length == 0)
        length = line[0] == '\\' && line[1] ? 2 : 1;
      is_text ^= line[0] == '"';
      text_append(&quoted, line, length);
    }
    line += length;
  }
  cJSON *answer = cJSON_Parse(quoted.data);
  free(quoted.data);
  return answer;
}

static number number_of(const cJSON *item, clops_dtype dtype) {
  if (cJSON_IsArray(item))
    return (number){.real = number_of(item->child, dtype).real,
                    .imaginary = number_of(item->child->next, dtype).real};
  if (!cJSON_IsString(item))
    return real_number(item->valuedouble);
  return holds_integers(dtype) ? integer_number(strtoll(item->valuestring, NULL, 10))
                               : real_number(strtod(item->valuestring, NULL));
}

static extents sizes_in(const cJSON *tensor, const char *key) {
  extents sizes = {0};
  const cJSON *item = NULL;
  cJSON_ArrayForEach(item, cJSON_GetObjectItem(tensor, key)) {
    if (sizes.rank < CLOPS_MAX_RANK)
      sizes.size[sizes.rank++] = number_cast(number_of(item, CLOPS_I64), CLOPS_I64).integer;
  }
  return sizes;
}

static bool read_tensor(const cJSON *from, const declared_result *declared, host_tensor *tensor,
                        problem *why) {
  const char *dtype = cJSON_GetStringValue(cJSON_GetObjectItem(from, "dtype"));
  extents shape = sizes_in(from, "shape");
  if (strcmp(dtype ? dtype : "none", clops_dtype_name(declared->dtype)) != 0 ||
      !extents_equal(&shape, &declared->shape))
    return problem_set(why, "PyTorch gives %s %s, not %s %s", dtype ? dtype : "none",
                       list_as_text(shape.size, shape.rank).text, clops_dtype_name(declared->dtype),
                       list_as_text(declared->shape.size, declared->shape.rank).text);
  if (!dtype)
    return true;
  const cJSON *data = cJSON_GetObjectItem(from, "data"), *item = NULL;
  host_tensor_create_stored(tensor, declared->dtype, shape);
  if (cJSON_GetArraySize(data) != tensor->count)
    return problem_set(why, "the answer's data do not fit its shape");
  int64_t position = 0;
  cJSON_ArrayForEach(item, data) {
    draw_element(tensor, position++, number_of(item, declared->dtype));
  }
  return true;
}

static void copy_tensor(const host_tensor *from, host_tensor *to) {
  host_tensor_create_stored(to, from->dtype, from->shape);
  for (int64_t position = 0; position < from->count; position++)
    draw_element(to, position, number_at(from, position));
}

static bool is_in_place(const clops_operator *op, const char *name) {
  const clops_parameter *argument = NULL;
  for (size_t i = 0; (argument = clops_operator_argument(op, i)); i++)
    if (strcmp(argument->name, name) == 0)
      return argument->flags & CLOPS_PARAMETER_IN_PLACE;
  return false;
}

/* A tensor in a list is called name[0] and so on. */
static const cJSON *find_updated(const cJSON *updated, const reference_call *call, size_t tensor) {
  const char *name = reference_tensor_name(call, tensor);
  if (value_argument(call, name).kind == CLOPS_KIND_TENSOR)
    return cJSON_GetObjectItem(updated, name);
  size_t count = 0;
  char key[64];
  (void)snprintf(key, sizeof key, "%s[%td]", name,
                 &call->tensors[tensor] - tensors_argument(call, name, &count));
  return cJSON_GetObjectItem(updated, key);
}

/* One tensor for each result that the reference declares. */
static bool read_results(const cJSON *answer, const clops_operator *op, const reference_call *call,
                         host_tensor *results, problem *why) {
  const cJSON *outputs = cJSON_GetObjectItem(answer, "outputs");
  const cJSON *updated = cJSON_GetObjectItem(answer, "updated");
  int output_count = 0, updated_count = 0;
  for (size_t i = 0; i < call->result_count; i++) {
    const declared_result *declared = &call->results[i];
    if (declared->kind == RESULT_WRITTEN && declared->dtype == CLOPS_NO_DTYPE)
      continue;
    const char *name =
        declared->kind == RESULT_WRITTEN ? reference_tensor_name(call, declared->tensor) : NULL;
    bool is_output = !name || is_in_place(op, name);
    const cJSON *from = is_output ? cJSON_GetArrayItem(outputs, output_count++)
                                  : find_updated(updated, call, declared->tensor);
    updated_count += !is_output && from;
    if (!is_output && !from) /* An answer lists only the arguments that changed. */
      copy_tensor(&call->tensors[declared->tensor], &results[i]);
    else if (!read_tensor(from, declared, &results[i], why))
      return problem_set(why, "result %zu: %s", i, why->text);
  }
  if (output_count != cJSON_GetArraySize(outputs))
    return problem_set(why, "PyTorch gives %d results, not %d", cJSON_GetArraySize(outputs),
                       output_count);
  return updated_count == cJSON_GetArraySize(updated) ||
         problem_set(why, "PyTorch updates an argument that the reference does not");
}

static bool values_fit(const reference_call *call, const host_tensor *results, double slack,
                       problem *why) {
  for (size_t i = 0; i < call->result_count; i++) {
    const declared_result *declared = &call->results[i];
    for (size_t j = 0; j < declared->expected_count; j++) {
      expectation expected = declared->expected[j];
      if (expected.tolerance > 0)
        expected.tolerance += slack * fmax(1, fabs(expected.value.real));
      if (!expectation_is_met(&expected, number_at(&results[i], expected.position), declared->dtype,
                              &declared->shape, why))
        return problem_set(why, "in PyTorch's result %zu, %s", i, why->text);
    }
  }
  return true;
}

static bool results_fit(const cJSON *answer, const clops_operator *op, reference_call *call,
                        double slack, problem *why) {
  host_tensor *results = allocate(call->result_count, sizeof *results);
  bool fits = read_results(answer, op, call, results, why) &&
              values_fit(call, results, slack, why) &&
              (!call->reference->judge || call->reference->judge(call, results, why));
  for (size_t i = 0; i < call->result_count; i++)
    host_tensor_free(&results[i]);
  free(results);
  return fits;
}

bool answer_fits_reference(const cJSON *answer, const clops_operator *op,
                           const case_arguments *bound, sample_budget budget, double slack,
                           problem *why) {
  const char *error = cJSON_GetStringValue(cJSON_GetObjectItem(answer, "error"));
  reference_call call;
  reference_call_create(&call, op, bound);
  bool is_stated = reference_call_plan(&call) && reference_call_run(&call, budget);
  bool fits = false;
  if (!is_stated)
    fits = (error && call.is_refused) || problem_set(why, "%s", call.why.text);
  else if (error)
    problem_set(why, "accepted, but PyTorch says: %s", error);
  else if (!call.is_complete)
    problem_set(why, "the case is too large to compare whole");
  else
    fits = results_fit(answer, op, &call, slack, why);
  reference_call_free(&call);
  return fits;
}

bool answer_fits_strides(const cJSON *answer, const clops_results *results, problem *why) {
  for (size_t i = 0; i < results->count; i++) {
    const clops_tensor *slot = &results->slots[i];
    const cJSON *output = cJSON_GetArrayItem(cJSON_GetObjectItem(answer, "outputs"), (int)i);
    extents stride = sizes_in(output, "stride");
    for (int dim = 0; dim < stride.rank && clops_tensor_count(slot) > 0; dim++)
      if (slot->shape[dim] > 1 && slot->stride[dim] != stride.size[dim])
        return problem_set(why, "result %zu has the strides %s, and PyTorch's %s", i,
                           list_as_text(slot->stride, slot->rank).text,
                           list_as_text(stride.size, stride.rank).text);
  }
  return true;
}

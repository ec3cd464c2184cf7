/* The list of operators, and calls with tagged values. */
#include "dispatch/operator.h"

#include <stdlib.h>
#include <string.h>

#define ENTRY(id) extern const clops_operator operator_##id;
#include "operators.inc"
#undef ENTRY

#define ENTRY(id) &operator_##id,
static const clops_operator *const operators[] = {
#include "operators.inc"
};
#undef ENTRY

const clops_operator *clops_operator_at(size_t index) {
  return index < COUNT_OF(operators) ? operators[index] : NULL;
}

clops_status clops_operator_find(const char *name, const clops_operator **op) {
  REQUIRE_POINTER(name);
  REQUIRE_POINTER(op);
  for (size_t i = 0; i < COUNT_OF(operators); i++)
    if (strcmp(operators[i]->name, name) == 0) {
      *op = operators[i];
      return CLOPS_OK;
    }
  return FAILURE(CLOPS_ERROR_UNSUPPORTED, "libclops has no operator called \"%s\"", name);
}

const char *clops_operator_name(const clops_operator *op) {
  return op ? op->name : NULL;
}

const char *clops_operator_function(const clops_operator *op) {
  return op ? op->function : NULL;
}

uint32_t clops_operator_dtypes(const clops_operator *op) {
  return op ? op->dtypes : 0;
}

static size_t argument_count(const clops_operator *op) {
  size_t count = op->parameter_count;
  while (count > 0 && is_result(&op->parameters[count - 1]))
    count--;
  return count;
}

const clops_parameter *clops_operator_argument(const clops_operator *op, size_t index) {
  return op && index < argument_count(op) ? &op->parameters[index].described : NULL;
}

const clops_parameter *clops_operator_result(const clops_operator *op, size_t index) {
  if (!op || index >= op->parameter_count - argument_count(op))
    return NULL;
  return &op->parameters[argument_count(op) + index].described;
}

/* Deals the slots out to the results. A list of results gets the rest. */
static clops_status bind_results(const clops_operator *op, clops_results *results, entry *entries,
                                 clops_results *rest) {
  size_t first = argument_count(op), last = op->parameter_count - 1;
  bool ends_in_list = op->parameters[last].role == ROLE_RESULTS;
  results->count = op->parameter_count - first - ends_in_list;
  REQUIRE(results->slots || results->capacity == 0, "%s: results has no slots", op->name);
  REQUIRE(results->count <= results->capacity, "%s: there are %zu results, but only %zu slots",
          op->name, results->count, results->capacity);
  for (size_t i = 0; i < results->count; i++)
    entries[first + i].slot = &results->slots[i];
  if (ends_in_list) {
    rest->capacity = results->capacity - results->count;
    rest->slots = rest->capacity ? results->slots + results->count : NULL;
    entries[last].list = rest;
  }
  return CLOPS_OK;
}

static clops_status return_self(const clops_tensor *self, bool with_buffer,
                                clops_results *results) {
  results->count = 1;
  if (results->slots->dtype != CLOPS_NO_DTYPE)
    return CLOPS_OK;
  *results->slots = *self;
  results->slots->buffer = with_buffer ? self->buffer : NULL;
  clops_buffer_retain(results->slots->buffer);
  return scope_adopt(results->slots);
}

static clops_status call_by_name(clops_context *context, call_mode mode, const clops_operator *op,
                                 const clops_value *arguments, size_t count,
                                 clops_results *results) {
  REQUIRE(op, "op is NULL");
  size_t most = argument_count(op);
  REQUIRE(arguments || count == 0, "%s: arguments is NULL", op->name);
  REQUIRE(count <= most, "%s: takes at most %zu arguments, not %zu", op->name, most, count);
  entry entries[MOST_PARAMETERS];
  for (size_t i = 0; i < most; i++)
    entries[i].value = i < count ? arguments[i] : (clops_value)DEFAULT_REQUIRED;
  clops_results rest = {0};
  TRY(bind_results(op, results, entries, &rest));
  clops_status status = dispatch(op, context, mode, entries);
  results->count += rest.count;
  if (status == CLOPS_OK && op->parameters->described.flags & CLOPS_PARAMETER_IN_PLACE &&
      results->capacity > 0)
    return return_self(entries->value.as.tensor, context && mode == CALL_RUN, results);
  return status;
}

clops_status clops_call(clops_context *context, const clops_operator *op,
                        const clops_value *arguments, size_t count, clops_results *results) {
  clops_results none = {0};
  return IN_SCOPE(call_by_name(context, CALL_RUN, op, arguments, count, results ? results : &none));
}

/* On `*room` copies of the caller's slots. It leaves there the number that the call needs. */
static clops_status call_on_copies(clops_context *context, call_mode mode, const clops_operator *op,
                                   const clops_value *arguments, size_t count,
                                   const clops_results *results, size_t *room) {
  clops_results copies = {calloc(*room, sizeof(clops_tensor)), *room, 0};
  if (!copies.slots)
    return OUT_OF_HOST_MEMORY();
  for (size_t i = 0; results && results->slots && i < results->capacity && i < *room; i++)
    copies.slots[i] = results->slots[i];
  clops_status status = call_by_name(context, mode, op, arguments, count, &copies);
  free(copies.slots);
  *room = copies.count;
  return status;
}

static clops_status dry_run(clops_context *context, call_mode mode, const clops_operator *op,
                            const clops_value *arguments, size_t count,
                            const clops_results *results) {
  size_t room = MOST_PARAMETERS;
  clops_status status = call_on_copies(context, mode, op, arguments, count, results, &room);
  if (room <= MOST_PARAMETERS)
    return status;
  /* Views need no kernel, and there may be more of them than memory holds. */
  bool has_views = clops_operator_result(op, 0)->flags & CLOPS_PARAMETER_VIEW;
  return has_views ? CLOPS_OK : call_on_copies(context, mode, op, arguments, count, results, &room);
}

clops_status clops_prepare(clops_context *context, const clops_operator *op,
                           const clops_value *arguments, size_t count,
                           const clops_results *results) {
  REQUIRE_POINTER(context);
  return dry_run(context, CALL_PREPARE, op, arguments, count, results);
}

clops_status clops_precompile(clops_context *context, const clops_operator *op,
                              const clops_value *arguments, size_t count,
                              const clops_results *results) {
  REQUIRE_POINTER(context);
  return dry_run(context, CALL_PRECOMPILE, op, arguments, count, results);
}

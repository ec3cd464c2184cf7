/*
 * With CLOPS_TEST_GRAPHS=1 each call by name is recorded and replayed. The suites that replay cases
 * then hold every lift to the host's references.
 */
#include "case_files.h"

#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
__typeof__(clops_call) __real_clops_call, __wrap_clops_call;

/* The slots that were empty have placeholders, which give way to the replay's outputs. */
static clops_status replay_into(clops_graph *graph, clops_results *results, const bool *was_empty) {
  size_t count = 0;
  clops_tensor *made = allocate(2 * results->count, sizeof *made), *found = made + results->count;
  for (size_t i = 0; i < results->count && i < results->capacity; i++)
    if (was_empty[i] && results->slots[i].dtype)
      made[count++] = results->slots[i];
  clops_status status = clops_graph_end(graph, (clops_tensors){made, count});
  if (status == CLOPS_OK)
    status = clops_graph_replay(graph, (clops_tensors){0}, found, count);
  for (size_t i = 0; i < results->count && i < results->capacity; i++)
    if (was_empty[i] && results->slots[i].dtype) {
      clops_tensor_release(&results->slots[i]);
      results->slots[i] = *found++;
    }
  free(made);
  return status;
}

clops_status __wrap_clops_call(clops_context *context, const clops_operator *op,
                               const clops_value *arguments, size_t count, clops_results *results) {
  clops_graph *graph = NULL;
  if (!is_asked_for("CLOPS_TEST_GRAPHS") || !context || !results ||
      clops_graph_begin(context, (clops_tensors){0}, &graph) != CLOPS_OK)
    return __real_clops_call(context, op, arguments, count, results);
  bool *was_empty = allocate(results->capacity, sizeof *was_empty);
  for (size_t i = 0; i < results->capacity; i++)
    was_empty[i] = !results->slots[i].dtype;
  clops_status status = __real_clops_call(context, op, arguments, count, results);
  if (status == CLOPS_OK)
    status = replay_into(graph, results, was_empty);
  free(was_empty);
  clops_graph_release(graph);
  bool must_wait = status == CLOPS_ERROR_UNSUPPORTED && strstr(clops_last_error(), "must wait");
  return must_wait ? __real_clops_call(context, op, arguments, count, results) : status;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

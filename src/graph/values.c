/* From the buffers that calls use to values. */
#include "graph/values.h"

#include <stdlib.h>

clops_status new_temporary(value_set *all, size_t size, graph_value **made) {
  graph_value *added = calloc(1, sizeof *added);
  if (!added)
    return OUT_OF_HOST_MEMORY();
  added->stand_in.size = size;
  added->family = added;
  added->next = all->first;
  *made = all->first = added;
  return CLOPS_OK;
}

clops_status value_of(value_set *all, clops_buffer *buffer, graph_value **found) {
  *found = buffer->context ? table_get(&all->known, buffer) : (graph_value *)buffer;
  if (*found)
    return CLOPS_OK;
  TRY(table_reserve(&all->known, 2));
  TRY(new_temporary(all, buffer->size, found));
  graph_value *added = *found;
  added->recorded = buffer;
  clops_buffer_retain(buffer);
  table_put(&all->known, buffer, added);
  if (!buffer->memory)
    return CLOPS_OK;
  added->kind = VALUE_HELD;
  graph_value *relative = table_get(&all->known, buffer->storage);
  if (relative)
    added->family = relative;
  else
    table_put(&all->known, buffer->storage, added);
  return CLOPS_OK;
}

static bool lies_within(const clops_tensor *inner, const clops_tensor *outer) {
  int64_t own = dtype_size(inner->dtype), other = dtype_size(outer->dtype);
  return inner->offset * own >= outer->offset * other &&
         (inner->offset + element_span(inner)) * own <=
             (outer->offset + element_span(outer)) * other;
}

void note_reach(const value_set *all, const clops_tensor *tensor) {
  graph_value *memory =
      tensor->dtype && tensor->buffer ? table_get(&all->known, tensor->buffer) : NULL;
  if (!memory || memory->kind != VALUE_INPUT || element_count(tensor) == 0)
    return;
  for (const port *input = memory->inputs; input; input = input->next_input)
    if (lies_within(tensor, &input->layout))
      return;
  memory->kind = VALUE_HELD;
}

void values_end_recording(value_set *all) {
  for (graph_value *each = all->first; each; each = each->next)
    if (each->kind != VALUE_HELD || !(each->last_launch || each->is_output || each->inputs)) {
      clops_buffer_release(each->recorded);
      each->recorded = NULL;
    }
  free(all->known.entries);
  all->known = (table){0};
}

void values_free(value_set *all) {
  for (graph_value *each = all->first, *next = NULL; each; each = next) {
    next = each->next;
    clops_buffer_release(each->recorded);
    free(each);
  }
  free(all->known.entries);
}

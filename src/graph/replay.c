/*
 * Replaying: binding values to buffers, and submitting the launches. A temporary comes from the
 * pool at its first launch and goes back after its last, so an idle graph holds no such memory.
 */
#include "graph/graph.h"
#include "runtime/context/scope.h"
#include "runtime/context/tensor.h"
#include "runtime/queue/submit.h"

#include <stdlib.h>

static uint64_t peak_of_temporaries(clops_graph *graph) {
  uint64_t now = 0, peak = 0;
  for (graph_value *each = graph->values.first; each; each = each->next)
    each->is_marked = false;
  for (size_t i = 0; i < graph->nodes.count; i++) {
    EACH_USE (each, graph->nodes.each[i])
      if (each->memory->kind == VALUE_TEMPORARY && !each->memory->is_marked) {
        each->memory->is_marked = true;
        now += each->memory->stand_in.size;
      }
    peak = now > peak ? now : peak;
    EACH_USE (each, graph->nodes.each[i])
      if (each->memory->is_marked && is_private(each->memory) &&
          each->memory->last_launch == i + 1) {
        each->memory->is_marked = false;
        now -= each->memory->stand_in.size;
      }
  }
  return peak;
}

static bool is_held_and_used(const graph_value *memory) {
  return memory->kind == VALUE_HELD && (memory->last_launch || memory->is_output);
}

clops_status prepare_replay(clops_graph *graph) {
  for (size_t i = 0; i < graph->nodes.count; i++)
    EACH_USE (each, graph->nodes.each[i])
      each->memory->last_launch = i + 1;
  graph->temporary_bytes = peak_of_temporaries(graph);
  size_t held = 0;
  for (const graph_value *each = graph->values.first; each; each = each->next)
    held += is_held_and_used(each);
  graph->outside = calloc(held + 1, sizeof(graph_value *));
  if (!graph->outside)
    return OUT_OF_HOST_MEMORY();
  for (graph_value *each = graph->values.first; each; each = each->next)
    if (is_held_and_used(each))
      graph->outside[graph->outside_count++] = each;
  return table_reserve(&graph->written, held + graph->input_count + graph->output_count);
}

static bool lies_like(const clops_tensor *given, const port *recorded) {
  const clops_tensor *layout = &recorded->layout;
  bool alike = given->dtype == layout->dtype && same_shape(given, layout);
  for (int dim = 0; alike && recorded->memory && dim < layout->rank; dim++)
    alike = layout->shape[dim] == 1 || given->stride[dim] == layout->stride[dim];
  return alike && (!recorded->memory || given->offset == layout->offset);
}

static void bind(graph_value *memory, clops_buffer *buffer) {
  if (!memory->bound)
    clops_buffer_retain(memory->bound = buffer);
}

static void unbind(graph_value *memory) {
  if (!memory)
    return;
  clops_buffer_release(memory->bound);
  memory->bound = NULL;
}

static clops_status bind_port(const clops_graph *graph, const char *name, size_t index,
                              const port *recorded, const clops_tensor *given) {
  const clops_tensor *layout = &recorded->layout;
  TRY(tensor_check(graph->hooks.context, name, given));
  REQUIRE(lies_like(given, recorded),
          "%s %zu is %s %s with strides %s and offset %" PRId64
          ", but was recorded as %s %s with strides %s and offset %" PRId64,
          name, index, clops_dtype_name(given->dtype), SHAPE_TEXT(given), STRIDE_TEXT(given),
          given->offset, clops_dtype_name(layout->dtype), SHAPE_TEXT(layout), STRIDE_TEXT(layout),
          layout->offset);
  graph_value *memory = recorded->memory;
  if (!memory)
    return CLOPS_OK;
  REQUIRE(memory->kind != VALUE_HELD || given->buffer == memory->recorded,
          "%s %zu must keep its buffer, since the graph holds on to a part of that", name, index);
  bind(memory, given->buffer);
  REQUIRE(memory->bound == given->buffer,
          "%s %zu was recorded in the buffer of an input or an earlier output, but has another now",
          name, index);
  return CLOPS_OK;
}

static clops_status bind_output(const clops_graph *graph, size_t index, const clops_tensor *slot) {
  const port *output = &graph->outputs[index];
  TRY(bind_port(graph, "output", index, output, slot));
  const graph_value *memory = output->memory;
  REQUIRE(!memory || memory->kind != VALUE_TEMPORARY ||
              (covers(slot, memory) && is_dense(slot) && slot->offset == 0) ||
              slot->buffer->size == memory->stand_in.size,
          "output %zu is a part of a result, so its buffer must have just that one's %zu bytes",
          index, memory->stand_in.size);
  return CLOPS_OK;
}

/* The values that a replay begins with. Some come twice, and some are NULL or not bound. */
static graph_value *outer_value(const clops_graph *graph, size_t index) {
  if (index < graph->input_count)
    return graph->inputs[index].memory;
  index -= graph->input_count;
  return index < graph->output_count ? graph->outputs[index].memory
                                     : graph->outside[index - graph->output_count];
}

static size_t outer_count(const clops_graph *graph) {
  return graph->input_count + graph->output_count + graph->outside_count;
}

/* The work was ordered and fused on the premise that families share no memory. */
static clops_status check_sharing(clops_graph *graph) {
  table_clear(&graph->written);
  for (int readers = 0; readers <= (graph->written.count > 0); readers++)
    for (size_t i = 0; i < outer_count(graph); i++) {
      graph_value *memory = outer_value(graph, i);
      if (!memory || !memory->bound || memory->is_written == readers)
        continue;
      const graph_value *writer = table_get(&graph->written, memory->bound->storage);
      REQUIRE(!writer || writer->family == memory->family,
              "a tensor that is written shares a buffer with one that was recorded apart from it");
      if (!writer && !readers)
        table_put(&graph->written, memory->bound->storage, memory);
    }
  return CLOPS_OK;
}

/* `outputs` may be NULL, for empty slots. */
static clops_status bind_all(clops_graph *graph, clops_tensors inputs,
                             const clops_tensor *outputs) {
  REQUIRE(graph->is_deterministic || !clops_context_is_deterministic(graph->hooks.context),
          "the context is deterministic now, but was not when the graph was recorded");
  REQUIRE(
      graph->f32_precision <= clops_context_f32_precision(graph->hooks.context),
      "the context has a higher precision of f32 products now than when the graph was recorded");
  REQUIRE(inputs.count == graph->input_count && (inputs.data || inputs.count == 0),
          "the graph takes %zu inputs, not %zu", graph->input_count,
          inputs.data ? inputs.count : 0);
  for (size_t i = 0; i < graph->outside_count; i++)
    bind(graph->outside[i], graph->outside[i]->recorded);
  for (size_t i = 0; i < inputs.count; i++)
    TRY(bind_port(graph, "input", i, &graph->inputs[i], &inputs.data[i]));
  for (size_t i = 0; outputs && i < graph->output_count; i++)
    if (outputs[i].dtype != CLOPS_NO_DTYPE)
      TRY(bind_output(graph, i, &outputs[i]));
  return check_sharing(graph);
}

static clops_status give_memory(const clops_graph *graph, graph_value *memory) {
  if (!memory || memory->bound)
    return CLOPS_OK;
  return clops_buffer_create(graph->hooks.context, memory->stand_in.size, &memory->bound);
}

static clops_status submit_all(const clops_graph *graph) {
  clops_context *context = graph->hooks.context;
  os_lock(&context->lock);
  uint64_t seed = context->seed, first_call = context->random_calls;
  context->random_calls += graph->hooks.random_calls;
  os_unlock(&context->lock);
  for (size_t i = 0; i < graph->nodes.count; i++) {
    const node *next = graph->nodes.each[i];
    argument_word *words = next->launch->words;
    EACH_USE (each, next) {
      TRY(give_memory(graph, each->memory));
      words[each->at].buffer = each->memory->bound;
    }
    for (int at = 0; at < next->random_word_count; at++) {
      struct random_word word = next->random_words[at];
      words[word.at].number = (int64_t)(word.call ? first_call + word.call - 1 : seed);
    }
    TRY(submit(context, next->launch));
    EACH_USE (each, next)
      if (each->memory->last_launch == i + 1 && !each->memory->is_output)
        unbind(each->memory);
  }
  for (size_t i = 0; i < graph->output_count; i++)
    TRY(give_memory(graph, graph->outputs[i].memory));
  return CLOPS_OK;
}

static clops_status fill_slots(const clops_graph *graph, clops_tensor *slots) {
  for (size_t i = 0; i < graph->output_count; i++) {
    const port *output = &graph->outputs[i];
    if (slots[i].dtype != CLOPS_NO_DTYPE)
      continue;
    slots[i] = output->layout;
    clops_buffer_retain(slots[i].buffer = output->memory ? output->memory->bound : NULL);
    TRY(scope_adopt(&slots[i]));
  }
  return CLOPS_OK;
}

static clops_status lock_graph(clops_graph *graph) {
  REQUIRE(graph, "graph is NULL");
  REQUIRE(graph->state == GRAPH_IS_READY, "the graph has not ended well");
  os_lock(&graph->lock);
  return CLOPS_OK;
}

static clops_status unlock_graph(clops_graph *graph, clops_status status) {
  for (size_t i = 0; i < outer_count(graph); i++)
    unbind(outer_value(graph, i));
  for (graph_value *each = graph->values.first; each && status != CLOPS_OK; each = each->next)
    unbind(each);
  os_unlock(&graph->lock);
  return status;
}

static void release_all(clops_tensor *tensors, size_t count) {
  for (size_t i = 0; tensors && i < count; i++)
    clops_tensor_release(&tensors[i]);
}

/* `released` is NULL, or the inputs. */
static clops_status run(clops_graph *graph, clops_tensors inputs, clops_tensor *released,
                        clops_tensor *outputs, size_t output_count) {
  if (recorder_of(graph->hooks.context))
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "a replay cannot be recorded");
  REQUIRE(output_count == graph->output_count && (outputs || output_count == 0),
          "the graph has %zu outputs, but there are %zu slots", graph->output_count,
          outputs ? output_count : 0);
  TRY(bind_all(graph, inputs, outputs));
  release_all(released, inputs.count);
  TRY(submit_all(graph));
  return fill_slots(graph, outputs);
}

static clops_status replay(clops_graph *graph, clops_tensors inputs, clops_tensor *released,
                           clops_tensor *outputs, size_t output_count) {
  clops_status status = lock_graph(graph);
  if (status == CLOPS_OK)
    status = unlock_graph(graph, run(graph, inputs, released, outputs, output_count));
  if (status != CLOPS_OK)
    error_add_context("clops_graph_replay");
  return status;
}

clops_status clops_graph_replay(clops_graph *graph, clops_tensors inputs, clops_tensor *outputs,
                                size_t output_count) {
  return IN_SCOPE(replay(graph, inputs, NULL, outputs, output_count));
}

clops_status clops_graph_replay_and_release(clops_graph *graph, clops_tensor *inputs,
                                            size_t input_count, clops_tensor *outputs,
                                            size_t output_count) {
  clops_tensors list = {inputs, input_count};
  clops_status status = IN_SCOPE(replay(graph, list, inputs, outputs, output_count));
  if (status != CLOPS_OK)
    release_all(inputs, input_count);
  return status;
}

clops_status clops_graph_check(clops_graph *graph, clops_tensors inputs) {
  TRY(lock_graph(graph));
  return unlock_graph(graph, bind_all(graph, inputs, NULL));
}

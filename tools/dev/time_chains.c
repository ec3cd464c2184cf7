/*
 * clops_time_chains [NAME...]: times the chains of check/chains.c at their true sizes, in bf16, as
 * single calls and as a replay. The rate counts each input and output once.
 */
#include "check/chains.h"
#include "os/clock.h"

#include <stdio.h>
#include <string.h>

enum { REPEATS = 20 };

/* Without a graph it makes the single calls. The first round is not timed. */
static double microseconds_of(clops_context *context, const chain *which, clops_graph *graph,
                              const chain_tensors *inputs, size_t output_count) {
  double start = 0;
  for (int round = 0; round <= REPEATS; round++) {
    clops_tensor slots[CHAIN_TENSORS] = {0};
    clops_scope_begin();
    if (graph)
      clops_graph_replay(graph, list_of(inputs), slots, output_count);
    else
      chain_run(context, which, inputs);
    clops_scope_end();
    if (round == 0 || round == REPEATS)
      clops_synchronize(context);
    start = round == 0 ? seconds_now() : start;
  }
  return (seconds_now() - start) * 1e6 / REPEATS;
}

static double bytes_of(const chain_tensors *tensors) {
  double bytes = 0;
  for (size_t i = 0; i < tensors->count; i++)
    bytes += (double)clops_buffer_size(tensors->each[i].buffer);
  return bytes;
}

static clops_status time_chain(clops_context *context, const chain *which) {
  clops_scope_begin();
  chain_tensors inputs = chain_inputs(context, which, which->sizes, CLOPS_BF16), outputs;
  clops_graph *graph = chain_record(context, which, &inputs, &outputs);
  clops_graph_replay(graph, list_of(&inputs), outputs.each, outputs.count);
  double single = microseconds_of(context, which, NULL, &inputs, 0);
  double fused = microseconds_of(context, which, graph, &inputs, outputs.count);
  if (clops_scope_status() == CLOPS_OK)
    printf("%-24s %9.1f %9.1f %7.0f\n", which->name, single, fused,
           (bytes_of(&inputs) + bytes_of(&outputs)) / fused / 1e3);
  clops_graph_release(graph);
  return clops_scope_end();
}

int main(int argc, char **argv) {
  clops_context *context = NULL;
  clops_device_info device = {.size = sizeof device};
  clops_status status = clops_context_create(NULL, &context);
  if (status == CLOPS_OK && clops_context_device(context, &device) == CLOPS_OK)
    printf("%s\n%-24s %9s %9s %7s\n", device.name, "chain", "calls, us", "graph, us", "GB/s");
  for (size_t i = 0; status == CLOPS_OK && chain_at(i); i++) {
    bool is_wanted = argc == 1;
    for (int given = 1; given < argc; given++)
      is_wanted |= strcmp(argv[given], chain_at(i)->name) == 0;
    if (is_wanted)
      status = time_chain(context, chain_at(i));
  }
  if (status != CLOPS_OK)
    fprintf(stderr, "%s\n", clops_last_error());
  clops_context_release(context);
  return status != CLOPS_OK;
}

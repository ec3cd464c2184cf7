/*
 * Graphs: record ordinary calls once, and replay them as fused kernels with other inputs.
 *
 *   clops_graph_begin(context, (clops_tensors){&x, 1}, &graph);
 *   clops_mul(context, &x, &weight, &product);
 *   clops_relu(context, &product, &y);
 *   clops_graph_end(graph, (clops_tensors){&y, 1});
 *   clops_graph_replay(graph, (clops_tensors){&other_x, 1}, &other_y, 1);
 *
 * docs/graphs.md tells what is fused.
 */
#ifndef CLOPS_GRAPH_H
#define CLOPS_GRAPH_H

#include <clops/tensor.h>

/** Several threads may replay one graph at once. */
typedef struct clops_graph clops_graph;

/**
 * Starts to record this thread's calls on the context. They are checked and shaped, but not run.
 *
 * - `inputs` are the tensors that a replay may replace. The graph holds on to any other tensor
 *   that the calls use, such as a weight, and each replay reads or writes it where it lies.
 * - Results and new tensors are placeholders, which have no memory and serve only this recording.
 *   Release them as usual, at any time.
 * - Numbers, shapes and uploaded data are fixed. Put what must change into a tensor.
 * - What must wait for data, such as clops_nonzero or a download, is CLOPS_ERROR_UNSUPPORTED. A
 *   call that fails is left out, and the recording goes on.
 */
CLOPS_API clops_status clops_graph_begin(clops_context *context, clops_tensors inputs,
                                         clops_graph **graph);

/**
 * Ends the recording, in the thread that began it. It drops work that changes neither an output
 * nor a tensor from outside, fuses the rest, and builds the kernels. Nothing has run yet. After a
 * failure the graph can only be released.
 */
CLOPS_API clops_status clops_graph_end(clops_graph *graph, clops_tensors outputs);

/**
 * Queues the graph's kernels, and means what the recorded calls would mean now: random operators
 * go on with the context's sequence, and in-place calls change their tensors.
 *
 * `inputs` must pass clops_graph_check. `outputs` are slots, one for each output. An empty one gets
 * a new tensor, or a view if the output was a view of an input, of a held tensor or of another
 * output. A filled one is written, and must lie in its buffer as such a tensor would.
 */
CLOPS_API clops_status clops_graph_replay(clops_graph *graph, clops_tensors inputs,
                                          clops_tensor *outputs, size_t output_count);

/**
 * Likewise, but releases each input right after its last use, so that its memory can serve the
 * rest of the replay. Each input must hold a reference. All end up empty, even after a failure.
 */
CLOPS_API clops_status clops_graph_replay_and_release(clops_graph *graph, clops_tensor *inputs,
                                                      size_t input_count, clops_tensor *outputs,
                                                      size_t output_count);

/**
 * Whether a replay can take these inputs, else CLOPS_ERROR_ARGUMENT. They need the dtypes, shapes,
 * strides and offsets of the recorded ones. Those that shared a buffer must do so again, and one
 * that is written must not share a buffer that it did not share then.
 */
CLOPS_API clops_status clops_graph_check(clops_graph *graph, clops_tensors inputs);

typedef struct clops_graph_info {
  size_t size;              /**< Set by the caller to sizeof(clops_graph_info). */
  uint64_t calls;           /**< Recorded, views included. */
  uint64_t launches;        /**< Of one replay. */
  uint64_t random_calls;    /**< How far a replay advances the context's random sequence. */
  uint64_t temporary_bytes; /**< The most that a replay has in use, new outputs included. */
} clops_graph_info;

/** For a graph that has ended. */
CLOPS_API clops_status clops_graph_describe(const clops_graph *graph, clops_graph_info *info);

/**
 * A line for each launch: its number, its kernel, and the operators that it stands for. It is valid
 * as long as the graph. NULL unless the graph has ended.
 */
CLOPS_API const char *clops_graph_listing(const clops_graph *graph);

/** Likewise, the OpenCL C of one launch: generated text, and includes. NULL past the last. */
CLOPS_API const char *clops_graph_source(const clops_graph *graph, size_t index);

/** NULL is allowed. So is a graph that this thread still records, which abandons the recording. */
CLOPS_API void clops_graph_release(clops_graph *graph);

#endif

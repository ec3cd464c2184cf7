/* Launching the depthwise kernels. */
#include "engines/depthwise/depthwise.h"

#include "engines/depthwise/plan.h"
#include "engines/map/copy.h"
#include "engines/reduce/reduce.h"
#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

TUNABLE(depthwise_fused_taps, 49, 49, 0, 81);
TUNABLE(depthwise_skipped_products, 20, 20, 0, 1024);

enum {
  MOST_TAPS = 81, /* A filter lives in registers. */
  MOST_SIDE = 15,
  MOST_STRIDE = 4,
  MOST_SIZE = 1 << 29, /* Kernels count images, channels, rows and columns in 32 bits. */
  FINISH_GROUP = 256,
  FINISH_SLICES = 64, /* Work-items that share a sum. */
  FINISH_BATCH = 8
};

static bool can_unroll(const convolution_axis *along) {
  return along->dilation == 1 && along->taps <= MOST_SIDE && along->stride <= MOST_STRIDE &&
         along->padding < along->taps && along->input <= MOST_SIZE;
}

bool convolution_suits_depthwise(const convolution *job) {
  const convolution_geometry *shape = &job->shape;
  const convolution_axis *depth = &shape->axes[0], *rows = depth + 1, *columns = depth + 2;
  return shape->input_channels == 1 && (shape->groups > 1 || shape->output_channels == 1) &&
         job->input.dtype != CLOPS_F64 &&
         larger(shape->images, job->output.shape[CHANNEL]) <= MOST_SIZE && depth->input == 1 &&
         depth->padding == 0 && can_unroll(rows) && can_unroll(columns) &&
         rows->taps * columns->taps <= MOST_TAPS;
}

/* Copies a tensor whose layout would make the work-items of a group read far apart. */
static clops_status match_layout(op_call *call, const clops_tensor *leader, clops_tensor *tensor) {
  clops_tensor given = *tensor;
  if (is_planar(leader) ? is_planar(&given) : !is_interleaved(leader) || is_interleaved(&given))
    return CLOPS_OK;
  clops_memory_format format = is_planar(leader) ? CLOPS_CONTIGUOUS_FORMAT : CLOPS_CHANNELS_LAST_3D;
  TRY(call_temporary(call, layout_in_format(given.dtype, shape_of(&given), format), tensor));
  return copy_tensor(call, &given, tensor);
}

/* For PLANES_IN or PLANES_OUT. A filter's channels lie along its first dimension. */
static void pass_planes(launch *kernel, const clops_tensor *tensor, int channel) {
  depthwise_strides strides = {0};
  if (tensor)
    strides = (depthwise_strides){tensor->stride[IMAGE], tensor->stride[channel],
                                  tensor->stride[ROW], tensor->stride[COLUMN]};
  pass_tensor(kernel, tensor);
  PASS(kernel, strides);
}

static void define_shape(launch *kernel, const depthwise_job *job, const depthwise_plan *plan) {
  const op_call *call = kernel->call;
  int64_t scratch = plan->local_bytes / (int64_t)sizeof(float) / (plan->group + 1);
  define_dtype(kernel, "T", job->source->dtype);
  define_number(kernel, "BACKWARD", job->backward);
  define_number(kernel, "CONVOLVES", job->result != NULL);
  define_number(kernel, "CORRELATES", job->gradient != NULL);
  define_number(kernel, "SUMS_BIAS", job->bias_gradient != NULL);
  define_number(kernel, "TAPS_Y", job->rows.taps);
  define_number(kernel, "TAPS_X", job->columns.taps);
  define_number(kernel, "STRIDE_Y", job->rows.stride);
  define_number(kernel, "STRIDE_X", job->columns.stride);
  define_number(kernel, "PADDING_Y", job->rows.padding);
  define_number(kernel, "PADDING_X", job->columns.padding);
  define_number(kernel, "COLUMNS", plan->strip_columns);
  define_number(kernel, "SOURCE_VECTOR", plan->source_vector);
  define_number(kernel, "RESULT_VECTOR", plan->result_vector);
  define_number(kernel, "FILTER_ROOM", plan->most_planes * taps_of(job));
  define_number(kernel, "SCRATCH_SUMS", clamped(scratch, 1, sums_of(job)));
  define_number(kernel, "SKIPS",
                job->columns.taps * plan->strip_columns >= TUNED(call, depthwise_skipped_products));
  if (plan->is_staged) {
    define_number(kernel, "SOURCE_ROOM", plan->source_room);
    define_number(kernel, "RESULT_ROOM", plan->result_room);
    define_number(kernel, "STAGES", plan->stages);
  }
}

static void pass_vector(launch *kernel, const clops_tensor *tensor) {
  pass_tensor(kernel, tensor);
  pass_long(kernel, tensor ? tensor->stride[0] : 0);
}

static void pass_gradients(launch *kernel, const depthwise_job *job, const clops_tensor *partials) {
  pass_tensor(kernel, partials);
  pass_planes(kernel, job->gradient, 0);
  pass_vector(kernel, job->bias_gradient);
}

static clops_status finish(op_call *call, const depthwise_job *job, const clops_tensor *partials) {
  launch kernel;
  launch_begin(&kernel, call, "depthwise/finish", group_size(call, FINISH_GROUP));
  int64_t parts = partials->shape[0], sums = partials->shape[1] * partials->shape[2];
  int64_t slices = smaller(power_of_two_above(divide_up(parts, FINISH_BATCH)), FINISH_SLICES);
  divisor lanes = divisor_of(larger(kernel.group / slices, 1));
  divisor sums_of_channel = divisor_of(partials->shape[2]);
  define_dtype(&kernel, "T", job->source->dtype);
  define_number(&kernel, "BATCH", FINISH_BATCH);
  pass_long(&kernel, parts);
  pass_long(&kernel, sums);
  PASS(&kernel, sums_of_channel);
  pass_long(&kernel, taps_of(job));
  pass_long(&kernel, job->columns.taps);
  PASS(&kernel, lanes);
  pass_gradients(&kernel, job, partials);
  return launch_run(&kernel, divide_up(sums, lanes.value));
}

static clops_status run(op_call *call, const depthwise_job *job) {
  depthwise_plan plan = plan_depthwise(call, job);
  bool is_split = job->gradient && plan.parts > 1;
  clops_ints shape = CLOPS_INTS(plan.parts, plan.tiling.channels, sums_of(job));
  clops_tensor partials, weight;
  if (job->weight)
    TRY(contiguous_input(call, job->weight, &weight));
  if (is_split)
    TRY(call_temporary(call, layout_contiguous(CLOPS_F32, shape), &partials));
  launch kernel;
  launch_begin(&kernel, call, plan.is_staged ? "depthwise/staged" : "depthwise/direct", plan.group);
  define_shape(&kernel, job, &plan);
  PASS(&kernel, plan.tiling);
  pass_planes(&kernel, job->source, CHANNEL);
  pass_planes(&kernel, job->factor, CHANNEL);
  pass_planes(&kernel, job->result, CHANNEL);
  pass_tensor(&kernel, job->weight ? &weight : NULL);
  pass_vector(&kernel, job->bias);
  pass_gradients(&kernel, job, is_split ? &partials : NULL);
  TRY(launch_run(&kernel, plan.parts * plan.tiling.runs.value));
  return is_split ? finish(call, job, &partials) : CLOPS_OK;
}

/* Whether each output lies where some input does, and so in a strip of the input. */
static bool has_no_more_outputs(const convolution_axis *along) {
  return along->output <= divide_up(along->input, along->stride);
}

clops_status convolution_depthwise_gradients(op_call *call, const convolution *job,
                                             const clops_tensor *grad_input,
                                             const clops_tensor *grad_weight,
                                             const clops_tensor *grad_bias,
                                             convolution_path *fallback) {
  clops_tensor source = job->output, factor = job->input;
  TRY(match_layout(call, grad_input, &source));
  TRY(match_layout(call, grad_input, &factor));
  depthwise_job all = {.rows = job->shape.axes[1],
                       .columns = job->shape.axes[2],
                       .backward = true,
                       .source = &source,
                       .weight = &job->weight,
                       .result = grad_input,
                       .factor = &factor,
                       .gradient = grad_weight};
  /* A large filter and its gradient do not both fit in registers. */
  int64_t most_taps =
      has_few_registers(call->device) ? SMALL_FILTER : TUNED(call, depthwise_fused_taps);
  bool is_fused = job->shape.output_channels == 1 && taps_of(&all) <= most_taps;
  if (is_fused && has_no_more_outputs(&all.rows) && has_no_more_outputs(&all.columns))
    all.bias_gradient = grad_bias;
  else if (grad_bias)
    TRY(sum_tensor(call, &source, ((1U << CONVOLUTION_RANK) - 1) ^ 1U << CHANNEL, grad_bias));
  if (is_fused)
    return run(call, &all);
  TRY(convolution_depthwise(call, CONVOLUTION_INPUT_GRADIENT,
                            &(convolution){job->shape, *grad_input, job->weight, source, NULL},
                            fallback));
  return convolution_depthwise(call, CONVOLUTION_WEIGHT_GRADIENT,
                               &(convolution){job->shape, factor, *grad_weight, source, NULL},
                               fallback);
}

clops_status convolution_depthwise(op_call *call, convolution_pass pass, const convolution *job,
                                   convolution_path *fallback) {
  bool backward = pass != CONVOLUTION_FORWARD;
  clops_tensor source = backward ? job->output : job->input;
  depthwise_job one = {job->shape.axes[1], job->shape.axes[2], backward, .source = &source};
  int64_t few_taps = pass == CONVOLUTION_WEIGHT_GRADIENT ? MEDIUM_FILTER : LARGE_FILTER;
  /* A strip has one source, but with a multiplier an input's gradient comes from several. */
  if ((pass == CONVOLUTION_INPUT_GRADIENT && job->shape.output_channels > 1) ||
      (has_few_registers(call->device) && taps_of(&one) > few_taps))
    return fallback(call, pass, job);
  if (pass == CONVOLUTION_WEIGHT_GRADIENT) {
    one.factor = &job->input;
    one.gradient = &job->weight;
  } else {
    one.weight = &job->weight;
    one.bias = job->bias;
    one.result = backward ? &job->input : &job->output;
  }
  TRY(match_layout(call, leading_tensor(&one), &source));
  return run(call, &one);
}

/* Launching the kernels of the channels engine. */
#include "engines/channels/plan.h"
#include "runtime/call/launch.h"

static void pass_strips(launch *kernel, const channels_plan *plan, const clops_tensor *tensor) {
  strip_strides strides = {0};
  if (tensor)
    strides =
        (strip_strides){tensor->stride[0], tensor->stride[1] * plan->strip_channels,
                        plan->strip_channels > 1 ? plan->vector : tensor->stride[2] * plan->vector};
  pass_tensor(kernel, tensor);
  PASS(kernel, strides);
}

static void pass_series(launch *kernel, const clops_tensor *tensor) {
  pass_tensor(kernel, tensor && tensor->shape[0] > 0 ? tensor : NULL);
  pass_long(kernel, tensor ? tensor->stride[0] : 0);
}

static clops_dtype dtype_of_pair(const clops_tensor *a, const clops_tensor *b, clops_dtype absent) {
  return a ? a->dtype : b ? b->dtype : absent;
}

static void add_forward_terms(launch *kernel, const channels_job *job) {
  clops_dtype dtype = job->input->dtype;
  define_dtype(kernel, "PARAMETER", dtype_of_pair(job->weight, job->bias, dtype));
  define_dtype(kernel, "RUNNING", dtype_of_pair(job->running_mean, job->running_variance, dtype));
  define_dtype(kernel, "SAVED", job->mean->dtype);
  pass_series(kernel, job->weight);
  pass_series(kernel, job->bias);
  pass_series(kernel, job->running_mean);
  pass_series(kernel, job->running_variance);
  pass_series(kernel, job->mean);
  pass_series(kernel, job->inverse_deviation);
  pass_number(kernel, dtype, clops_float(job->epsilon));
  pass_number(kernel, dtype, clops_float(job->momentum));
  divisor groups = divisor_of(job->groups);
  PASS(kernel, groups);
}

static void add_backward_terms(launch *kernel, const channels_job *job) {
  const clops_tensor *input = job->input, *mean = job->frozen ? job->running_mean : job->mean;
  clops_dtype parameter = dtype_of_pair(job->weight_gradient, job->bias_gradient, input->dtype);
  define_dtype(kernel, "PARAMETER", job->weight ? job->weight->dtype : parameter);
  define_dtype(kernel, "SAVED", mean->dtype);
  pass_series(kernel, job->weight);
  pass_series(kernel, job->weight_gradient);
  pass_series(kernel, job->bias_gradient);
  pass_series(kernel, mean);
  pass_series(kernel, job->frozen ? job->running_variance : job->inverse_deviation);
  double count = (double)larger(input->shape[0] * input->shape[2], 1);
  pass_number(kernel, input->dtype, clops_float(job->epsilon));
  pass_number(kernel, input->dtype, clops_float(1 / count));
  divisor groups = divisor_of(job->groups);
  divisor group_channels = divisor_of(input->shape[1] / groups.value);
  PASS(kernel, groups);
  PASS(kernel, group_channels);
}

/* All but the phase, which alone differs between a job's launches. */
static void describe(launch *kernel, op_call *call, const channels_job *job,
                     const channels_plan *plan, const clops_tensor *partials) {
  launch_begin(kernel, call, job->gradient ? "channels/backward" : "channels/forward", plan->group);
  define_dtype(kernel, "T", job->input->dtype);
  define_number(kernel, "SERIAL", plan->serial);
  define_number(kernel, "VECTOR", plan->vector);
  define_number(kernel, "CHANNELS", plan->strip_channels);
  define_number(kernel, "STEPS", plan->steps);
  define_number(kernel, "ROWS", job->rows);
  define_number(kernel, "FROZEN", job->frozen);
  define_number(kernel, "SUMS", plan->sums);
  PASS(kernel, plan->tiles);
  pass_tensor(kernel, partials);
  pass_strips(kernel, plan, job->input);
  pass_strips(kernel, plan, job->output);
  if (job->gradient) {
    pass_strips(kernel, plan, job->gradient);
    add_backward_terms(kernel, job);
  } else {
    add_forward_terms(kernel, job);
  }
}

static clops_status run_phase(launch *kernel, const channels_job *job, const channels_plan *plan,
                              enum channels_phase phase) {
  /* The map runs beside the sums if it does not depend on them, and otherwise after them. */
  bool writes = job->output && phase != (job->frozen ? PHASE_FINISH : PHASE_SUM);
  recipe_head shared_definitions = kernel->program.head;
  define_number(kernel, "PHASE", phase);
  define_number(kernel, "WRITES", writes);
  int64_t parts = phase == PHASE_FINISH && !writes ? 1 : plan->tiles.parts;
  clops_status status = launch_run(kernel, plan->tiles.strips.value * parts);
  kernel->program.head = shared_definitions;
  return status;
}

static clops_status run_phases(op_call *call, const channels_job *job) {
  channels_plan plan = channels_plan_for(call, job);
  launch kernel;
  if (!plan.sums || plan.tiles.parts == 1) {
    describe(&kernel, call, job, &plan, NULL);
    return run_phase(&kernel, job, &plan, PHASE_WHOLE);
  }
  clops_tensor partials;
  TRY(call_scratch(call, dtype_computed_as(job->input->dtype),
                   plan.tiles.channels * plan.tiles.parts * plan.summary_size, &partials));
  describe(&kernel, call, job, &plan, &partials);
  TRY(run_phase(&kernel, job, &plan, PHASE_SUM));
  return run_phase(&kernel, job, &plan, PHASE_FINISH);
}

clops_status channels_run(op_call *call, const channels_job *job) {
  const clops_tensor *input = job->input;
  if (input->shape[1] == 0)
    return CLOPS_OK;
  if (element_count(input) > 0) {
    OFFER_TO_GRAPH(call, JOB_CHANNELS, job);
    return run_phases(call, job);
  }
  /* Channels without elements still have results. Kernels read one element and discard it. */
  clops_tensor element;
  TRY(call_scratch(call, input->dtype, 1, &element));
  clops_tensor nothing = {.buffer = element.buffer, .dtype = input->dtype, .rank = 3};
  nothing.shape[1] = input->shape[1];
  channels_job empty = *job;
  empty.input = &nothing;
  empty.gradient = job->gradient ? &nothing : NULL;
  empty.output = NULL;
  return run_phases(call, &empty);
}

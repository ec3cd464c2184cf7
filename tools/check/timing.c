/* Times one case: repeated calls, each behind a flush of the device's cache. */
#include "check/timing.h"

#include "check/inputs.h"
#include "check/trial.h"

#include <CL/cl.h>
#include <stdlib.h>

enum {
  REPETITIONS = 5,
  FIRST_HEAD_START = 2, /* Flushes ahead of the first repetition. */
  LAST_HEAD_START = 128,
  MEBIBYTE = 1 << 20
};

typedef struct stopwatch {
  harness *tools;
  clops_buffer *flush_buffer;
  const clops_operator *op;
  case_call *call;
  bool host_fell_behind;
  uint64_t flush_end_ns[REPETITIONS];
  clops_profile_record *records;
  size_t record_count, record_capacity;
} stopwatch;

bool create_flush_buffer(harness *tools, clops_buffer **buffer, problem *why) {
  clops_device_info device = {.size = sizeof device};
  (void)clops_context_device(harness_context(tools), &device);
  uint64_t bytes = (uint64_t)(device.type == CLOPS_DEVICE_GPU ? 256 : 32) * MEBIBYTE;
  while (bytes > device.max_buffer)
    bytes /= 2;
  return !clops_buffer_create(harness_context(tools), bytes, buffer) ||
         problem_set(why, "%s", clops_last_error());
}

static bool flush_cache(const stopwatch *watch, cl_event *event, problem *why) {
  return fill_pattern(watch->tools, watch->flush_buffer, 0, clops_buffer_size(watch->flush_buffer),
                      0, event, why);
}

/* The results come from the pool each time, as they do in PyTorch. */
static clops_status call_again(const stopwatch *watch) {
  for (size_t i = 0; i < watch->call->results.capacity; i++)
    clops_tensor_release(&watch->call->results.slots[i]);
  return case_call_run(watch->call, harness_context(watch->tools), watch->op);
}

static bool has_finished(cl_event event) {
  cl_int state = CL_COMPLETE;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state == CL_COMPLETE;
}

static check_outcome queue_repetitions(stopwatch *watch, int head_start, cl_event *flushes) {
  check_outcome outcome = {.verdict = VERDICT_ERROR};
  for (int i = 0; i < head_start; i++)
    if (!flush_cache(watch, NULL, &outcome.why))
      return outcome;
  watch->host_fell_behind = false;
  for (int i = 0; i < REPETITIONS; i++) {
    if (!flush_cache(watch, &flushes[i], &outcome.why))
      return outcome;
    clops_status status = call_again(watch);
    if (status)
      return outcome_of_status(status);
    watch->host_fell_behind |= has_finished(flushes[i]);
  }
  return (check_outcome){.verdict = VERDICT_PASS};
}

static void keep_record(const clops_profile_record *record, void *user) {
  stopwatch *watch = user;
  watch->records =
      grow_array(watch->records, &watch->record_capacity, watch->record_count + 1, sizeof *record);
  watch->records[watch->record_count++] = *record;
}

static check_outcome run_repetitions(stopwatch *watch, int head_start) {
  clops_context *context = harness_context(watch->tools);
  cl_event flushes[REPETITIONS] = {NULL};
  clops_status status = clops_profile_start(context);
  if (status)
    return outcome_of_status(status);
  check_outcome outcome = queue_repetitions(watch, head_start, flushes);
  watch->record_count = 0;
  status = clops_profile_stop(context, keep_record, watch);
  if (!status)
    status = clops_synchronize(context);
  if (status && outcome.verdict == VERDICT_PASS)
    outcome = outcome_of_status(status);
  for (int i = 0; i < REPETITIONS && flushes[i]; i++) {
    cl_int error = clGetEventProfilingInfo(flushes[i], CL_PROFILING_COMMAND_END, sizeof(cl_ulong),
                                           &watch->flush_end_ns[i], NULL);
    if (error && outcome.verdict == VERDICT_PASS)
      outcome = (check_outcome){.verdict = VERDICT_ERROR, .why = {"a flush has no time"}};
    clReleaseEvent(flushes[i]);
  }
  return outcome;
}

static double microseconds(uint64_t from_ns, uint64_t to_ns) {
  return (double)(int64_t)(to_ns - from_ns) * 1e-3;
}

static int median_of(const double *times) {
  for (int i = 0; i < REPETITIONS - 1; i++) {
    int below = 0;
    for (int j = 0; j < REPETITIONS; j++)
      below += times[j] < times[i] || (times[j] == times[i] && j < i);
    if (below == REPETITIONS / 2)
      return i;
  }
  return REPETITIONS - 1;
}

/* Every repetition launches the same kernels. */
static void take_median(const stopwatch *watch, case_timing *timing) {
  size_t each = watch->record_count / REPETITIONS;
  if (each == 0)
    return;
  double times[REPETITIONS];
  for (size_t i = 0; i < REPETITIONS; i++)
    times[i] = microseconds(watch->flush_end_ns[i], watch->records[(i + 1) * each - 1].end_ns);
  int median = median_of(times);
  timing->us = times[median];
  timing->kernel_count = each;
  timing->kernels = allocate(each, sizeof *timing->kernels);
  for (size_t i = 0; i < each; i++) {
    const clops_profile_record *record = &watch->records[(size_t)median * each + i];
    timing->kernels[i] =
        (kernel_time){record->kernel, microseconds(record->start_ns, record->end_ns)};
  }
}

/* A broadcast element counts once. */
static double distinct_bytes(const clops_tensor *tensor) {
  double bytes = (double)clops_dtype_size(tensor->dtype);
  for (int dim = 0; dim < tensor->rank; dim++)
    if (tensor->stride[dim] != 0 || tensor->shape[dim] == 0)
      bytes *= (double)tensor->shape[dim];
  return bytes;
}

/* Each argument is read once, and each result written once. */
static double bytes_moved(const reference_call *planned, const case_call *call) {
  double bytes = 0;
  for (size_t i = 0; i < call->tensor_count; i++)
    bytes += distinct_bytes(&call->tensors[i]);
  for (size_t i = 0; i < planned->result_count; i++) {
    const declared_result *result = &planned->results[i];
    if (result->kind != RESULT_VIEW)
      bytes += (double)extents_count(&result->shape) * (double)clops_dtype_size(result->dtype);
  }
  return bytes;
}

static check_outcome warm_up_and_repeat(stopwatch *watch, bool waits_for_device) {
  clops_status status = call_again(watch);
  if (status)
    return outcome_of_status(status);
  for (int head_start = FIRST_HEAD_START;; head_start *= 8) {
    check_outcome outcome = run_repetitions(watch, head_start);
    bool is_final = !watch->host_fell_behind || watch->record_count == 0 || waits_for_device;
    if (outcome.verdict != VERDICT_PASS || is_final || head_start >= LAST_HEAD_START)
      return outcome;
  }
}

check_outcome time_case(harness *tools, clops_buffer *flush_buffer, const clops_operator *op,
                        const case_arguments *bound, case_timing *timing) {
  *timing = (case_timing){0};
  case_call_make(bound, &timing->call);
  /* A call whose shapes depend on the data has to wait, so no head start can hide the host. */
  bool waits_for_device = case_call_run(&timing->call, NULL, op) == CLOPS_ERROR_UNSUPPORTED;
  stopwatch watch = {.tools = tools, .flush_buffer = flush_buffer, .op = op, .call = &timing->call};
  check_outcome outcome = {.verdict = VERDICT_ERROR};
  reference_call planned;
  plan_inputs(&planned, op, bound);
  harness_enter(tools, UINT64_MAX);
  if (place_inputs(tools, &planned, 0, &timing->call, &outcome.why))
    outcome = warm_up_and_repeat(&watch, waits_for_device);
  harness_leave(tools, UINT64_MAX);
  if (outcome.verdict == VERDICT_PASS) {
    take_median(&watch, timing);
    timing->bytes = bytes_moved(&planned, &timing->call);
    timing->flop = planned.flop;
  }
  reference_call_free(&planned);
  free(watch.records);
  return outcome;
}

void case_timing_free(case_timing *timing) {
  case_call_free(&timing->call);
  free(timing->kernels);
  *timing = (case_timing){0};
}

/* clops bench: times each case, and holds it against the device's measured limits. */
#include "check/device_limits.h"
#include "check/timing.h"
#include "check/workers.h"
#include "cli/commands.h"
#include "cli/runner.h"

#include <stdlib.h>

typedef struct bench {
  cli_run *run;
  harness *tools;
  clops_buffer *flush_buffer;
  device_limits limits;
  check_outcome *checks; /* With --check, one for each case. */
} bench;

/* What fails here is reported when the case is to be timed. */
static void prepare_case(size_t index, void *user) {
  const bench *state = user;
  const cli_run *run = state->run;
  ready_case ready;
  case_record ignored = {0};
  if (!make_ready(&run->cases.cases[index], run->options->max_bytes, &ready, &ignored))
    return;
  dry_run_ready_case(run->context, &ready, clops_prepare);
  if (state->checks)
    state->checks[index] = check_ready_case(state->tools, &ready);
  case_arguments_free(&ready.bound);
}

static void add_integers(cJSON *object, const char *key, const int64_t *values, int count) {
  cJSON *list = cJSON_AddArrayToObject(object, key);
  for (int i = 0; i < count; i++)
    cJSON_AddItemToArray(list, cJSON_CreateNumber((double)values[i]));
}

static cJSON *describe_layout(const clops_tensor *tensor) {
  if (tensor->dtype == CLOPS_NO_DTYPE)
    return cJSON_CreateNull();
  cJSON *layout = cJSON_CreateObject();
  cJSON_AddStringToObject(layout, "dtype", clops_dtype_name(tensor->dtype));
  add_integers(layout, "shape", tensor->shape, tensor->rank);
  add_integers(layout, "stride", tensor->stride, tensor->rank);
  return layout;
}

static void describe_call(const case_timing *timing, cJSON *fields) {
  cJSON_AddNumberToObject(fields, "launches", (double)timing->kernel_count);
  cJSON *kernels = cJSON_AddArrayToObject(fields, "kernels");
  for (size_t i = 0; i < timing->kernel_count; i++) {
    cJSON *kernel = cJSON_CreateObject();
    cJSON_AddStringToObject(kernel, "name", timing->kernels[i].name);
    cJSON_AddNumberToObject(kernel, "us", timing->kernels[i].us);
    cJSON_AddItemToArray(kernels, kernel);
  }
  cJSON *results = cJSON_AddArrayToObject(fields, "results");
  for (size_t i = 0; i < timing->call.results.count; i++)
    cJSON_AddItemToArray(results, describe_layout(&timing->call.results.slots[i]));
}

/* The rate for f16 and bf16 is measured when the first such case needs it. */
static double flop_limit(bench *state, const case_timing *timing) {
  device_limits *limits = &state->limits;
  clops_dtype dtype = timing->call.tensor_count ? timing->call.tensors[0].dtype : CLOPS_NO_DTYPE;
  if (timing->flop == 0 || (dtype != CLOPS_F16 && dtype != CLOPS_BF16))
    return limits->flop_per_second;
  if (limits->half_flop_per_second == 0) {
    measure_half_limit(state->tools, state->flush_buffer, limits);
    cJSON_AddNumberToObject(state->run->device_json, "half_tflop_per_s",
                            limits->half_flop_per_second * 1e-12);
  }
  return limits->half_flop_per_second;
}

static void bench_case(cli_run *run, const ready_case *ready, case_record *record, void *user) {
  bench *state = user;
  if (state->checks)
    record_outcome(record, &state->checks[ready->source - run->cases.cases]);
  if (record->status != RECORD_PASS)
    return;
  case_timing timing;
  check_outcome outcome =
      time_case(state->tools, state->flush_buffer, ready->op, &ready->bound, &timing);
  record_outcome(record, &outcome);
  if (outcome.verdict == VERDICT_PASS) {
    double least_seconds = fmax(timing.bytes / state->limits.bytes_per_second,
                                timing.flop / flop_limit(state, &timing));
    record->us = timing.us;
    record->bytes = timing.bytes;
    record->flops = timing.flop;
    record->of_limit = timing.us > 0 ? least_seconds * 1e6 / timing.us : 0;
    describe_call(&timing, record->fields);
  }
  case_timing_free(&timing);
}

static int measure_and_run(cli_run *run, bench *state) {
  problem why;
  if (!measure_limits(state->tools, &state->limits, &why) ||
      !create_flush_buffer(state->tools, &state->flush_buffer, &why))
    return complain("%s", why.text);
  double gigabytes = state->limits.bytes_per_second * 1e-9;
  double teraflop = state->limits.flop_per_second * 1e-12;
  cJSON_AddNumberToObject(run->device_json, "copy_gb_per_s", gigabytes);
  cJSON_AddNumberToObject(run->device_json, "fma_tflop_per_s", teraflop);
  fprintf(run->notes, "Measured limits: %.1f GB/s in a copy, %.3g TFLOP/s in f32 multiply-adds\n",
          gigabytes, teraflop);
  run_on_all_cores(run->cases.count, prepare_case, state);
  return run_cases(run, bench_case, state);
}

int command_bench(const cli_options *options) {
  cli_run run;
  int status = run_open(&run, options, RUN_PROFILED | RUN_BUILT_AHEAD);
  if (status == EXIT_ALL_WELL) {
    bench state = {.run = &run, .tools = harness_create(run.context)};
    if (options->check)
      state.checks = allocate(run.cases.count, sizeof *state.checks);
    cJSON_AddBoolToObject(run.report, "checked", options->check);
    status = measure_and_run(&run, &state);
    clops_buffer_release(state.flush_buffer);
    harness_free(state.tools);
    free(state.checks);
  }
  run_close(&run);
  return status;
}

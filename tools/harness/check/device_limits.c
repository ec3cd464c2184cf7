/* Times a copy, a chain of multiply-adds and large products. */
#include "check/device_limits.h"

#include "check/inputs.h"
#include "check/kernel_types.h"
#include "check/timing.h"

#include <CL/cl.h>
#include <stdio.h>

enum { ATTEMPTS = 4, MEBIBYTE = 1 << 20 };

static bool best_seconds(harness *tools, harness_kernel kernel, uint64_t items,
                         const harness_argument *arguments, double *best, problem *why) {
  *best = INFINITY;
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    cl_event event = NULL;
    cl_ulong start = 0, end = 0;
    if (!harness_launch(tools, kernel, items, arguments, &event, why))
      return false;
    bool is_timed =
        !clWaitForEvents(1, &event) &&
        !clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) &&
        !clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    clReleaseEvent(event);
    if (!is_timed)
      return problem_set(why, "the device does not time its kernels");
    *best = fmin(*best, (double)(end > start ? end - start : 1) * 1e-9);
  }
  return true;
}

bool measure_limits(harness *tools, device_limits *limits, problem *why) {
  clops_device_info device = {.size = sizeof device};
  (void)clops_context_device(harness_context(tools), &device);
  bool is_gpu = device.type == CLOPS_DEVICE_GPU;
  uint64_t bytes = (uint64_t)(is_gpu ? 1024 : 128) * MEBIBYTE; /* Far more than any cache. */
  while (bytes > device.max_buffer || bytes > device.global_memory / 4)
    bytes /= 2;
  clops_buffer *buffer = NULL;
  if (clops_buffer_create(harness_context(tools), bytes, &buffer))
    return problem_set(why, "%s", clops_last_error());

  uint64_t chunks = bytes / 2 / CHUNK_BYTES, items = device.compute_units * (is_gpu ? 16384 : 2048);
  harness_kernel fma_probe = is_gpu ? KERNEL_FMA_PROBE : KERNEL_WIDE_FMA_PROBE;
  double item_flop = (is_gpu ? 1 : 3) * 2.0 * FMA_ROUNDS * FMA_LANES;
  float factor = 0.5F;
  double copy_seconds = 0, fma_seconds = 0;
  harness_argument of_copy[] = {BY_BUFFER(buffer), BY_VALUE(chunks), {0}};
  harness_argument of_fma[] = {BY_BUFFER(buffer), BY_VALUE(factor), {0}};
  bool is_measured = fill_pattern(tools, buffer, 0, bytes, poison_of(CLOPS_F32), why) &&
                     best_seconds(tools, KERNEL_COPY_PROBE, chunks, of_copy, &copy_seconds, why) &&
                     best_seconds(tools, fma_probe, items, of_fma, &fma_seconds, why);
  if (is_measured)
    *limits = (device_limits){.bytes_per_second = (double)bytes / copy_seconds,
                              .flop_per_second = item_flop * (double)items / fma_seconds};
  clops_buffer_release(buffer);
  return is_measured;
}

/* The microseconds of an f16 product of two squares, or 0 if it does not run. */
static double time_product(harness *tools, clops_buffer *flush_buffer, int side) {
  char text[128];
  (void)snprintf(text, sizeof text, "((T([%d, %d], f16), T([%d, %d], f16)), {})", side, side, side,
                 side);
  const clops_operator *mm = NULL;
  case_arguments arguments;
  case_timing timing = {0};
  problem why;
  if (clops_operator_find("aten.mm.default", &mm) || !case_arguments_parse(text, &arguments, &why))
    return 0;
  bool ran = case_arguments_bind(&arguments, mm, &why) &&
             time_case(tools, flush_buffer, mm, &arguments, &timing).verdict == VERDICT_PASS;
  double us = ran ? timing.us : 0;
  case_timing_free(&timing);
  case_arguments_free(&arguments);
  return us;
}

void measure_half_limit(harness *tools, clops_buffer *flush_buffer, device_limits *limits) {
  enum { LEAST_SIDE = 256, MOST_SIDE = 8192, ENOUGH_US = 2000 };
  double best = limits->flop_per_second, us = 0;
  for (int side = LEAST_SIDE; side <= MOST_SIDE && us < ENOUGH_US; side *= 2) {
    us = time_product(tools, flush_buffer, side);
    if (us > 0)
      best = fmax(best, 2e6 * side * side * side / us);
  }
  limits->half_flop_per_second = best;
}

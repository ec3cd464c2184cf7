/* Times a copy and a chain of multiply-adds. */
#include "check/device_limits.h"

#include "check/inputs.h"
#include "check/kernel_types.h"

#include <CL/cl.h>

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

  uint64_t chunks = bytes / 2 / CHUNK_BYTES, items = device.compute_units * (is_gpu ? 16384 : 4096);
  float factor = 0.5F;
  double copy_seconds = 0, fma_seconds = 0;
  harness_argument of_copy[] = {BY_BUFFER(buffer), BY_VALUE(chunks), {0}};
  harness_argument of_fma[] = {BY_BUFFER(buffer), BY_VALUE(factor), {0}};
  bool is_measured = fill_pattern(tools, buffer, 0, bytes, poison_of(CLOPS_F32), why) &&
                     best_seconds(tools, KERNEL_COPY_PROBE, chunks, of_copy, &copy_seconds, why) &&
                     best_seconds(tools, KERNEL_FMA_PROBE, items, of_fma, &fma_seconds, why);
  if (is_measured)
    *limits = (device_limits){(double)bytes / copy_seconds,
                              2.0 * FMA_ROUNDS * FMA_LANES * (double)items / fma_seconds};
  clops_buffer_release(buffer);
  return is_measured;
}

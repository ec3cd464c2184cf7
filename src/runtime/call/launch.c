/* Collecting a launch's definitions and arguments, and queueing it. */
#include "runtime/call/launch.h"

#include "common/fault.h"
#include "core/scalar.h"
#include "runtime/queue/submit.h"
#include "runtime/queue/waiting.h"
#include "runtime/tuning/tuning.h"

#include <string.h>

/* Lets small tensors test the 64-bit indexing that only huge ones need. */
SWITCH_TUNABLE(wide_index, 0, 0, 0, 1);
/* Lets any device stand in for one that takes only the 1,024 bytes that OpenCL guarantees. */
SWITCH_TUNABLE(argument_bytes, ARGUMENT_BYTES, ARGUMENT_BYTES, 1024, ARGUMENT_BYTES);

void launch_begin(launch *kernel, op_call *call, const char *name, int group) {
  /* The arrays are large and stay unset. */
  memset(kernel, 0, offsetof(launch, program));
  kernel->call = call;
  recipe_begin(&kernel->program, name);
  kernel->group = group;
  launch_index_reaches(kernel, 0);
  define_number(kernel, "GROUP", group);
}

void launch_source(launch *kernel, const char *source) {
  recipe_add_text(&kernel->program, NULL, source);
}

void define_number(launch *kernel, const char *name, int64_t number) {
  recipe_add_number(&kernel->program, name, number);
}

void define_text(launch *kernel, const char *name, const char *content) {
  recipe_add_text(&kernel->program, name, content);
}

void define_dtype(launch *kernel, const char *name, clops_dtype dtype) {
  kernel->needs_fp64 |= dtype == CLOPS_F64;
  recipe_add_dtype(&kernel->program, name, dtype);
}

bool needs_wide_index(const op_call *call, int64_t number) {
  /* The margin lets a kernel step past the end before it compares. */
  return number > INT32_MAX - (1 << 26) || TUNED(call, wide_index);
}

void launch_index_reaches(launch *kernel, int64_t number) {
  kernel->needs_wide_index |= needs_wide_index(kernel->call, number);
}

void pass_bytes(launch *kernel, const void *data, size_t size) {
  if (kernel->argument_count == MOST_ARGUMENTS || size > ARGUMENT_BYTES - kernel->bytes_used) {
    kernel->overflowed = true;
    return;
  }
  memcpy(kernel->argument_bytes + kernel->bytes_used, data, size);
  kernel->argument_sizes[kernel->argument_count++] = size;
  kernel->bytes_used += (size + 7) / 8 * 8;
}

static void pass_memory(launch *kernel, cl_mem memory) {
  kernel->buffer_arguments |= (uint64_t)1 << kernel->argument_count;
  pass_bytes(kernel, &memory, sizeof(cl_mem));
}

void pass_long(launch *kernel, int64_t number) {
  PASS(kernel, number);
}

void pass_buffer(launch *kernel, const clops_buffer *buffer) {
  pass_memory(kernel, buffer ? buffer->memory : NULL);
  if (buffer && !kernel->overflowed) /* Only its record of users will change. */
    kernel->buffers[kernel->buffer_count++] = (clops_buffer *)buffer;
}

void pass_tensor(launch *kernel, const clops_tensor *tensor) {
  const clops_buffer *buffer = tensor ? tensor->buffer : NULL;
  pass_buffer(kernel, buffer);
  pass_long(kernel, buffer && buffer->memory ? tensor->offset : 0);
  if (tensor)
    launch_index_reaches(kernel, larger(element_count(tensor), element_span(tensor)));
}

void pass_number(launch *kernel, clops_dtype dtype, clops_scalar number) {
  clops_dtype computed = dtype_computed_as(dtype);
  int64_t bits = scalar_bits(number, computed).as.integer;
  pass_bytes(kernel, &bits, clops_dtype_size(computed));
}

void pass_fault(launch *kernel) {
  const op_call *call = kernel->call;
  fault_origin origin = {{0}};
  memcpy(origin.name, call->name, strnlen(call->name, sizeof origin.name));
  kernel->fault_at = kernel->bytes_used;
  pass_memory(kernel, NULL);
  PASS(kernel, origin);
  kernel->may_fault = true;
}

divisor divisor_of(int64_t value) {
  divisor result = {.value = larger(value, 1)};
  if (value > INT32_MAX) { /* Only wide indices reach it, and they divide plainly. */
    result.shift = 31;
    return result;
  }
  while ((int64_t)1 << result.shift < result.value)
    result.shift++;
  int64_t excess = ((int64_t)1 << result.shift) - result.value;
  result.multiplier = (uint32_t)((excess << 32) / result.value + 1);
  return result;
}

void pass_walk(launch *kernel, const clops_tensor *tensor) {
  axis axes[CLOPS_MAX_RANK];
  axes[0] = (axis){{.value = 1}, 0};
  for (int i = 0, dim = tensor->rank - 1; dim >= 0; i++, dim--)
    axes[i] = (axis){divisor_of(tensor->shape[dim]), tensor->stride[dim]};
  pass_bytes(kernel, axes, (size_t)larger(tensor->rank, 1) * sizeof *axes);
}

static bool same_words(const unsigned char *a, const unsigned char *b, size_t size) {
  return size == 8 ? memcmp(a, b, 8) == 0 : memcmp(a, b, size) == 0; /* The first is inlined. */
}

/*
 * Most numbers, such as offsets, are as they were at the last launch, and need no call. Buffers are
 * always set, since a new one can have the handle of one that is gone.
 */
static clops_status set_arguments(const launch *kernel, built_kernel *built) {
  bool had_arguments = built->has_arguments;
  built->has_arguments = false;
  size_t at = 0;
  for (int i = 0; i < kernel->argument_count; i++) {
    size_t size = kernel->argument_sizes[i];
    const unsigned char *bytes = kernel->argument_bytes + at;
    bool is_set = had_arguments && !(kernel->buffer_arguments >> i & 1) &&
                  same_words(bytes, built->argument_bytes + at, size);
    cl_int code = is_set ? CL_SUCCESS : clSetKernelArg(built->kernel, (cl_uint)i, size, bytes);
    if (code != CL_SUCCESS)
      return FAILURE(driver_lacked_memory(code) ? CLOPS_ERROR_OUT_OF_MEMORY : CLOPS_ERROR_DRIVER,
                     "argument %d of the kernel %s: OpenCL error %d", i, kernel->program.head.name,
                     code);
    at += (size + 7) / 8 * 8;
  }
  memcpy(built->argument_bytes, kernel->argument_bytes, at);
  built->has_arguments = true;
  return CLOPS_OK;
}

typedef struct ready_launch {
  launch *kernel;
  built_kernel *built;
  int64_t groups;
} ready_launch;

static clops_status enqueue(void *job, cl_command_queue queue, cl_mem fault, cl_event *event) {
  const ready_launch *ready = job;
  launch *kernel = ready->kernel;
  if (fault)
    memcpy(kernel->argument_bytes + kernel->fault_at, &fault, sizeof(cl_mem));
  TRY(set_arguments(kernel, ready->built));
  size_t local = (size_t)kernel->group, global = local * (size_t)ready->groups;
  clops_status status = DRIVER(clEnqueueNDRangeKernel, queue, ready->built->kernel, 1, NULL,
                               &global, &local, 0, NULL, event);
  if (status != CLOPS_OK)
    error_add_context(kernel->program.head.name);
  return status;
}

static clops_status build_and_submit(launch *kernel, int64_t groups) {
  const op_call *call = kernel->call;
  ready_launch ready = {.kernel = kernel, .groups = groups};
  attempt build = {0};
  do
    build.status = programs_get(&call->context->programs, &kernel->program,
                                call->mode == CALL_PRECOMPILE, &ready.built);
  while (attempt_again(call->context, &build));
  if (build.status != CLOPS_OK || call->mode != CALL_RUN)
    return build.status;
  return submit(call->context, &(command){.op = call->name,
                                          .kernel = kernel->program.head.name,
                                          .buffers = kernel->buffers,
                                          .buffer_count = kernel->buffer_count,
                                          .may_fault = kernel->may_fault,
                                          .enqueue = enqueue,
                                          .job = &ready});
}

clops_status launch_run(launch *kernel, int64_t groups) {
  const op_call *call = kernel->call;
  if (groups == 0 || call->mode == CALL_SHAPES)
    return CLOPS_OK;
  launch_index_reaches(kernel, groups * kernel->group);
  define_number(kernel, "WIDE_INDEX", kernel->needs_wide_index);
  if (kernel->overflowed || kernel->program.overflowed ||
      kernel->bytes_used > (size_t)TUNED(call, argument_bytes))
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "the kernel %s has too many arguments",
                   kernel->program.head.name);
  if ((uint64_t)kernel->group > call->device->info.max_group_size)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "the kernel %s needs work-groups of %d",
                   kernel->program.head.name, kernel->group);
  if (kernel->needs_fp64 && !(call->device->info.features & CLOPS_FEATURE_FP64))
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "%s has no f64 arithmetic", call->device->info.name);
  return build_and_submit(kernel, groups);
}

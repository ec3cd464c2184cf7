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

int64_t most_argument_bytes(const op_call *call) {
  return TUNED(call, argument_bytes);
}

void launch_begin(launch *kernel, op_call *call, const char *name, int group) {
  /* The arrays are large and stay unset. */
  memset(kernel, 0, offsetof(launch, program));
  kernel->call = call;
  kernel->work.argument_count = kernel->work.buffer_count = kernel->work.word_count = 0;
  kernel->work.fault_word = NO_FAULT_WORD;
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
  command *work = &kernel->work;
  if (work->argument_count == MOST_ARGUMENTS ||
      size > ARGUMENT_BYTES - launch_argument_bytes(kernel)) {
    kernel->overflowed = true;
    return;
  }
  memcpy(work->words + work->word_count, data, size);
  work->sizes[work->argument_count++] = (uint16_t)size;
  work->word_count += words_for(size);
}

void pass_long(launch *kernel, int64_t number) {
  PASS(kernel, number);
}

void pass_buffer(launch *kernel, const clops_buffer *buffer) {
  command *work = &kernel->work;
  /* Only its record of users will change. */
  pass_bytes(kernel, &(argument_word){.buffer = (clops_buffer *)buffer}, sizeof(cl_mem));
  if (!kernel->overflowed)
    work->buffer_words[work->buffer_count++] = (uint8_t)(work->word_count - 1);
}

void pass_tensor(launch *kernel, const clops_tensor *tensor) {
  const clops_buffer *buffer = tensor ? tensor->buffer : NULL;
  pass_buffer(kernel, buffer);
  pass_long(kernel, buffer ? tensor->offset : 0);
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
  kernel->work.fault_word = kernel->work.word_count;
  pass_buffer(kernel, NULL);
  PASS(kernel, origin);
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

static clops_status build_and_submit(launch *kernel, int64_t groups) {
  const op_call *call = kernel->call;
  command *work = &kernel->work;
  attempt build = {0};
  do
    build.status = programs_get(&call->context->programs, &kernel->program,
                                call->mode == CALL_PRECOMPILE, &work->kernel);
  while (attempt_again(call->context, &build));
  if (build.status != CLOPS_OK || call->mode != CALL_RUN)
    return build.status;
  work->op = call->name;
  work->name = kernel->program.head.name;
  work->group = (size_t)kernel->group;
  work->groups = (size_t)groups;
  if (call->recorder)
    return call->recorder->add_launch(call->recorder, kernel);
  return submit(call->context, work);
}

clops_status launch_run(launch *kernel, int64_t groups) {
  const op_call *call = kernel->call;
  if (groups == 0 || call->mode == CALL_SHAPES)
    return CLOPS_OK;
  launch_index_reaches(kernel, groups * kernel->group);
  define_number(kernel, "WIDE_INDEX", kernel->needs_wide_index);
  if (kernel->overflowed || kernel->program.overflowed ||
      launch_argument_bytes(kernel) > (size_t)most_argument_bytes(call))
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "the kernel %s has too many arguments",
                   kernel->program.head.name);
  if ((uint64_t)kernel->group > call->device->info.max_group_size)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "the kernel %s needs work-groups of %d",
                   kernel->program.head.name, kernel->group);
  if (kernel->needs_fp64 && !(call->device->info.features & CLOPS_FEATURE_FP64))
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "%s has no f64 arithmetic", call->device->info.name);
  return build_and_submit(kernel, groups);
}

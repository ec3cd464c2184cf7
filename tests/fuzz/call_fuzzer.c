/*
 * Calls by name without a context, which checks the arguments and runs the planners. The linker
 * hands three of the runtime's functions to this file, so that a call is planned for several
 * kinds of device, and each launch is judged.
 */
#include "call_line.h"
#include "fuzzer.h"
#include "runtime/call/launch.h"
#include "runtime/call/self_test.h"
#include "runtime/tuning/tuning.h"

#include <string.h>

static const struct {
  uint32_t features;
  uint64_t max_group_size, local_memory;
  const char *tuning;
} kinds_of_device[] = {
    {CLOPS_FEATURE_FP64 | CLOPS_FEATURE_PTX | CLOPS_FEATURE_WGMMA, 1024, 227 << 10,
     "compute_units=132"},
    {~(uint32_t)CLOPS_FEATURE_WGMMA, 1024, 48 << 10, "compute_units=80"},
    {CLOPS_FEATURE_FP64, 64, 32 << 10, "compute_units=1"},
    {CLOPS_FEATURE_FP64 | CLOPS_FEATURE_SUB_GROUPS, 4096, 1 << 20, "as_gpu=0,compute_units=8"}};

static device planned_for;
static size_t launches;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
void __real_call_begin(op_call *call, const char *name, clops_context *context, call_mode mode);
void __wrap_call_begin(op_call *call, const char *name, clops_context *context, call_mode mode) {
  __real_call_begin(call, name, context, mode);
  call->device = &planned_for;
}

bool __wrap_passes_self_test(op_call *call, const fast_path *path) {
  return call && path;
}

clops_status __real_launch_run(launch *kernel, int64_t groups);
clops_status __wrap_launch_run(launch *kernel, int64_t groups) {
  EXPECT(groups >= 0 && !kernel->overflowed && !kernel->program.overflowed);
  EXPECT(kernel->group > 0 && (uint64_t)kernel->group <= planned_for.info.max_group_size);
  launches += groups > 0;
  return __real_launch_run(kernel, groups);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void plan_for(size_t kind) {
  planned_for = imagined_device;
  planned_for.info.features = kinds_of_device[kind].features;
  planned_for.info.max_group_size = kinds_of_device[kind].max_group_size;
  planned_for.info.local_memory = kinds_of_device[kind].local_memory;
  EXPECT(tuning_apply(&planned_for, kinds_of_device[kind].tuning) == CLOPS_OK);
  if (!planned_for.gpu_shapes)
    planned_for.info.type = CLOPS_DEVICE_CPU;
}

/* Column-major, off any alignment, and with gaps if there is room for them. */
static void give_awkward_strides(clops_tensor *slot) {
  int64_t stride = element_count(slot) < INT32_MAX ? 3 : 1;
  slot->offset = 1;
  for (int dim = 0; dim < slot->rank; stride *= larger(slot->shape[dim++], 1))
    slot->stride[dim] = stride;
}

static clops_status call_and_judge(const clops_operator *op, case_call *call) {
  launches = 0;
  clops_status status = clops_call(NULL, op, call->values, call->count, &call->results);
  if (status != CLOPS_OK) {
    EXPECT(status == CLOPS_ERROR_ARGUMENT || status == CLOPS_ERROR_UNSUPPORTED);
    EXPECT(starts_with(clops_last_error(), clops_operator_name(op)));
    /* What the device lacks may show at any point, and a huge temporary is a lack of memory. */
    EXPECT(launches == 0 || status == CLOPS_ERROR_UNSUPPORTED ||
           strstr(clops_last_error(), "a temporary is too large"));
  }
  return status;
}

/* Into empty slots, and then, if that is accepted, into filled ones. */
static bool call_twice(const clops_operator *op, case_call *call) {
  clops_results *results = &call->results;
  memset(results->slots, 0, results->capacity * sizeof *results->slots);
  if (call_and_judge(op, call) != CLOPS_OK) {
    for (size_t i = 0; i < results->capacity; i++)
      EXPECT(results->slots[i].dtype == CLOPS_NO_DTYPE);
    return false;
  }
  for (size_t i = 0; i < results->count; i++)
    if (results->slots[i].dtype != CLOPS_NO_DTYPE) {
      EXPECT(layout_check("a result", &results->slots[i]) == CLOPS_OK);
      give_awkward_strides(&results->slots[i]);
    }
  call_and_judge(op, call);
  return true;
}

static void run_line(call_line *line) {
  case_call call;
  case_call_make(&line->arguments, &call);
  damage_apply(line->damage, &call);
  for (size_t kind = 0; kind < COUNT_OF(kinds_of_device); kind++) {
    plan_for(kind);
    if (!call_twice(line->op, &call) && launches == 0)
      break; /* The arguments are bad on any device. */
  }
  case_call_free(&call);

  /* What the command does with a case before it needs a device. Shrinking takes many calls. */
  uint64_t bytes = case_arguments_bytes(&line->arguments, line->op);
  if (bytes % 251 == 1)
    case_arguments_shrink(&line->arguments, line->op, bytes / 2);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = copy_substring((const char *)data, size), *rest = NULL;
  for (char *next = strtok_r(text, "\n", &rest); next; next = strtok_r(NULL, "\n", &rest)) {
    call_line line;
    if (call_line_parse(next, &line)) {
      run_line(&line);
      case_arguments_free(&line.arguments);
    }
  }
  free(text);
  return 0;
}

/* Builds and launches the harness's kernels, and lets cases take turns on the device. */
#include "check/harness.h"

#include "check/kernel_files.h"
#include "os/thread.h"

#include <CL/cl.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LARGEST_GROUP = 256, MOST_FILES = 8 };

static const char *const kernel_names[HARNESS_KERNEL_COUNT] = {
    "generate", "fill", "scan", "gather", "copy_probe", "fma_probe", "wide_fma_probe"};

struct harness {
  clops_context *context;
  cl_command_queue queue;

  os_mutex launch_lock; /* A kernel object holds its arguments. */
  bool has_tried_build, is_built;
  problem build_problem;
  cl_program program;
  cl_kernel kernels[HARNESS_KERNEL_COUNT];
  size_t group_sizes[HARNESS_KERNEL_COUNT];

  os_mutex read_lock; /* An index error is counted before any later read returns. */
  atomic_uint_fast64_t index_errors;

  os_mutex room_lock;
  os_condition room_changed;
  uint64_t room, room_taken, next_ticket, current_ticket;
};

harness *harness_create(clops_context *context) {
  harness *tools = allocate(1, sizeof *tools);
  clops_device_info device = {.size = sizeof device};
  (void)clops_context_device(context, &device);
  tools->context = context;
  tools->queue = clops_context_queue(context);
  tools->room = device.global_memory / 3 + 1; /* The rest is for workspaces and the idle pool. */
  os_mutex_init(&tools->launch_lock);
  os_mutex_init(&tools->read_lock);
  os_mutex_init(&tools->room_lock);
  os_condition_init(&tools->room_changed);
  return tools;
}

void harness_free(harness *tools) {
  if (!tools)
    return;
  clFinish(tools->queue);
  for (int i = 0; i < HARNESS_KERNEL_COUNT && tools->kernels[i]; i++)
    clReleaseKernel(tools->kernels[i]);
  if (tools->program)
    clReleaseProgram(tools->program);
  os_mutex_destroy(&tools->launch_lock);
  os_mutex_destroy(&tools->read_lock);
  os_mutex_destroy(&tools->room_lock);
  os_condition_destroy(&tools->room_changed);
  free(tools);
}

clops_context *harness_context(const harness *tools) {
  return tools->context;
}

static bool report_build_log(const harness *tools, cl_device_id device, problem *why) {
  size_t size = 0;
  clGetProgramBuildInfo(tools->program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = allocate(size + 1, 1);
  clGetProgramBuildInfo(tools->program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  problem_set(why, "the driver refused the harness's program: %s", log);
  free(log);
  return false;
}

static bool build(harness *tools, problem *why) {
  cl_context context = NULL;
  cl_device_id device = NULL;
  clGetCommandQueueInfo(tools->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
  clGetCommandQueueInfo(tools->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), (void *)&device, NULL);
  const char *texts[MOST_FILES];
  cl_uint count = 0;
  for (; count < MOST_FILES && harness_files[count].text; count++)
    texts[count] = harness_files[count].text;

  cl_int error = CL_SUCCESS;
  tools->program = clCreateProgramWithSource(context, count, texts, NULL, &error);
  if (!error && clBuildProgram(tools->program, 1, &device, "-cl-std=CL1.2 -w", NULL, NULL))
    return report_build_log(tools, device, why);
  for (int i = 0; i < HARNESS_KERNEL_COUNT && !error; i++) {
    size_t limit = 1;
    tools->kernels[i] = clCreateKernel(tools->program, kernel_names[i], &error);
    if (!error)
      error = clGetKernelWorkGroupInfo(tools->kernels[i], device, CL_KERNEL_WORK_GROUP_SIZE,
                                       sizeof limit, &limit, NULL);
    tools->group_sizes[i] = limit < LARGEST_GROUP ? limit : LARGEST_GROUP;
  }
  return !error || problem_set(why, "cannot make the harness's kernels: OpenCL error %d", error);
}

static cl_int enqueue(harness *tools, harness_kernel kernel, uint64_t items,
                      const harness_argument *arguments, cl_event *event) {
  for (cl_uint i = 0; arguments[i].value; i++) {
    cl_int error = clSetKernelArg(tools->kernels[kernel], i, arguments[i].size, arguments[i].value);
    if (error)
      return error;
  }
  size_t group = tools->group_sizes[kernel], total = (items + group - 1) / group * group;
  return clEnqueueNDRangeKernel(tools->queue, tools->kernels[kernel], 1, NULL, &total, &group, 0,
                                NULL, event);
}

bool harness_launch(harness *tools, harness_kernel kernel, uint64_t items,
                    const harness_argument *arguments, cl_event *event, problem *why) {
  if (items == 0)
    return true;
  os_lock(&tools->launch_lock);
  if (!tools->has_tried_build)
    tools->is_built = build(tools, &tools->build_problem);
  tools->has_tried_build = true;
  bool is_built = tools->is_built;
  cl_int error = is_built ? enqueue(tools, kernel, items, arguments, event) : CL_SUCCESS;
  os_unlock(&tools->launch_lock);
  if (!is_built)
    return problem_set(why, "%s", tools->build_problem.text);
  return !error || problem_set(why, "cannot launch the harness's kernel %s: OpenCL error %d",
                               kernel_names[kernel], error);
}

bool harness_write(harness *tools, clops_buffer *buffer, size_t offset, const void *data,
                   size_t size, problem *why) {
  if (size == 0)
    return true;
  cl_int error = clEnqueueWriteBuffer(tools->queue, clops_buffer_memory(buffer), CL_FALSE, offset,
                                      size, data, 0, NULL, NULL);
  return !error || problem_set(why, "cannot write to the device: OpenCL error %d", error);
}

clops_status harness_read(harness *tools, clops_buffer *buffer, void *data, size_t size) {
  os_lock(&tools->read_lock);
  clops_status status = clops_buffer_read(buffer, 0, data, size);
  harness_note_status(tools, status);
  os_unlock(&tools->read_lock);
  return status;
}

uint64_t harness_index_errors(harness *tools) {
  return atomic_load(&tools->index_errors);
}

void harness_note_status(harness *tools, clops_status status) {
  if (status == CLOPS_ERROR_INDEX)
    atomic_fetch_add(&tools->index_errors, 1);
}

static uint64_t room_for(const harness *tools, uint64_t bytes) {
  return bytes < tools->room ? bytes + 1 : tools->room;
}

void harness_enter(harness *tools, uint64_t bytes) {
  os_lock(&tools->room_lock);
  uint64_t ticket = tools->next_ticket++;
  while (ticket != tools->current_ticket ||
         tools->room_taken + room_for(tools, bytes) > tools->room)
    os_condition_wait(&tools->room_changed, &tools->room_lock);
  tools->current_ticket++;
  tools->room_taken += room_for(tools, bytes);
  os_condition_broadcast(&tools->room_changed);
  os_unlock(&tools->room_lock);
}

void harness_leave(harness *tools, uint64_t bytes) {
  /* Cases differ in size without end, and some drivers report a full device only at a launch. */
  clops_statistics statistics = {.size = sizeof statistics};
  if (!clops_context_statistics(tools->context, &statistics) &&
      statistics.bytes_pooled > tools->room)
    (void)clops_context_trim(tools->context);

  os_lock(&tools->room_lock);
  tools->room_taken -= room_for(tools, bytes);
  os_condition_broadcast(&tools->room_changed);
  os_unlock(&tools->room_lock);
}

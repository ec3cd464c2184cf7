/*
 * clops_call_overhead PATH...: the host time of a warm call, beyond the driver's enqueue. It counts
 * the checks, the planning, the results' trip through the pool, and clSetKernelArg.
 */
#include "check/inputs.h"
#include "os/clock.h"

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { REPETITIONS = 101 };

static double now_us(void) {
  return seconds_now() * 1e6;
}

/* The linker sends the library's enqueues here. NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
static double enqueue_us;
typedef cl_int enqueue(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *,
                       const size_t *, cl_uint, const cl_event *, cl_event *);
enqueue __real_clEnqueueNDRangeKernel, __wrap_clEnqueueNDRangeKernel;

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                     const size_t *offset, const size_t *global,
                                     const size_t *local, cl_uint waits, const cl_event *wait_list,
                                     cl_event *event) {
  double start = now_us();
  cl_int code = __real_clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local, waits,
                                              wait_list, event);
  enqueue_us += now_us() - start;
  return code;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
  return values[count / 2];
}

static bool call_once(clops_context *context, const clops_operator *op, case_call *call) {
  bool ran = case_call_run(call, context, op) == CLOPS_OK;
  for (size_t i = 0; ran && i < call->results.count; i++)
    clops_tensor_release(&call->results.slots[i]);
  return ran;
}

/* The median overhead of a case whose inputs are in place, or a negative number. */
static double time_calls(clops_context *context, const clops_operator *op, case_call *call,
                         double *in_enqueue) {
  double beyond[REPETITIONS], within[REPETITIONS];
  for (int i = 0; i < REPETITIONS; i++) {
    enqueue_us = 0;
    double start = now_us();
    if (!call_once(context, op, call))
      return -1;
    beyond[i] = now_us() - start - enqueue_us;
    within[i] = enqueue_us;
  }
  *in_enqueue = median(within, REPETITIONS);
  return clops_synchronize(context) == CLOPS_OK ? median(beyond, REPETITIONS) : -1;
}

static double time_case(harness *tools, const clops_operator *op, test_case *source,
                        double *in_enqueue) {
  problem why;
  if (!case_arguments_bind(&source->arguments, op, &why))
    return -1;
  case_call call;
  case_call_make(&source->arguments, &call);
  bool filled = fill_inputs(tools, op, &source->arguments, &call, &why);
  double us = filled ? time_calls(harness_context(tools), op, &call, in_enqueue) : -1;
  case_call_free(&call);
  return us;
}

static bool report_operator(harness *tools, const clops_operator *op, case_list *list) {
  double *beyond = calloc(2 * list->count + 1, sizeof *beyond), *within = beyond + list->count;
  size_t count = 0;
  bool all_ran = beyond != NULL;
  for (size_t i = 0; all_ran && i < list->count; i++) {
    const clops_operator *found = NULL;
    if (clops_operator_find(list->cases[i].op, &found) != CLOPS_OK || found != op)
      continue;
    beyond[count] = time_case(tools, op, &list->cases[i], &within[count]);
    all_ran = beyond[count++] >= 0;
  }
  if (!all_ran) {
    printf("%-44s a case failed: see clops replay\n", clops_operator_name(op));
  } else if (count > 0) {
    double middle = median(beyond, count);
    printf("%-44s %5zu %9.2f %9.2f %10.2f\n", clops_operator_name(op), count, middle,
           beyond[count - 1], median(within, count));
  }
  free(beyond);
  return all_ran;
}

int main(int count, char **paths) {
  case_list list = {0};
  problem why = {"usage: clops_call_overhead PATH..."};
  bool read = count > 1;
  for (int i = 1; read && i < count; i++)
    read = case_list_read(&list, paths[i], &why);
  clops_context *context = NULL;
  if (!read || clops_context_create(NULL, &context) != CLOPS_OK) {
    fprintf(stderr, "%s\n", read ? clops_last_error() : why.text);
    case_list_free(&list);
    return 2;
  }
  case_list_make_distinct(&list);
  clops_device_info device = {.size = sizeof device};
  clops_context_device(context, &device);
  printf("Host microseconds per call on %s\n%-44s %5s %9s %9s %10s\n", device.name, "operator",
         "cases", "median", "worst", "enqueue");
  harness *tools = harness_create(context);
  bool all_ran = true;
  for (size_t i = 0; clops_operator_at(i); i++)
    all_ran = report_operator(tools, clops_operator_at(i), &list) && all_ran;
  harness_free(tools);
  clops_context_release(context);
  case_list_free(&list);
  return all_ran ? 0 : 1;
}

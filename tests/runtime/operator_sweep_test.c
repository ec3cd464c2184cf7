/* Each allocation and each OpenCL call of every operator fails in turn. */
#include "case_files.h"
#include "workload.h"

#include <stdio.h>

static clops_status call_through(fault planned, int64_t spared, clops_context *context,
                                 const clops_operator *op, case_call *call, bool *struck) {
  for (size_t i = 0; i < call->results.capacity; i++)
    clops_tensor_release(&call->results.slots[i]);
  clops_synchronize(context);
  clops_context_trim(context);
  uint64_t in_use = statistics_of(context).bytes_in_use;
  mock_take_launches();
  fault_arm(planned, spared);
  clops_status status = clops_call(context, op, call->values, call->count, &call->results);
  *struck = fault_disarm();
  if (status == CLOPS_OK)
    return status;
  ck_assert_msg(*struck, "%s", clops_last_error());
  assert_fits(planned, status);
  ck_assert_uint_eq(statistics_of(context).bytes_in_use, in_use);
  for (size_t i = 0; i < call->results.capacity; i++)
    if (call->results.slots[i].dtype != CLOPS_NO_DTYPE)
      ck_abort_msg("%s failed, but filled slot %zu", clops_operator_name(op), i);
  return status;
}

/* A call that succeeds in spite of a fault must have launched all that it does without. */
static int64_t sweep_a_call(clops_context *context, const clops_operator *op, case_call *call) {
  int64_t total = 0;
  bool struck = false;
  call_through(faults[0], INT64_MAX, context, op, call, &struck);
  uint64_t launches = mock_take_launches();
  for (const fault *planned = faults; planned->source != FAULT_FILES; planned++) {
    struck = true;
    for (int64_t spared = 0; struck; spared++, total += struck)
      if (call_through(*planned, spared, context, op, call, &struck) == CLOPS_OK)
        ck_assert_msg(mock_take_launches() == launches, "%s hid a failure",
                      clops_operator_name(op));
  }
  return total;
}

START_TEST(every_operator_survives) {
  case_list list = {0};
  case_tally tally = {0};
  int64_t total = 0;
  read_every_family(&list, "answers");
  case_list_sample(&list, 4);
  read_every_family(&list, "paths");
  clops_context *context = open_context(
      (clops_context_options){.flags = CLOPS_CONTEXT_NO_DISK_CACHE, .tuning = ON_ONE_THREAD});
  for (test_case *row = list.cases; row < list.cases + list.count; row++) {
    const clops_operator *op = operator_named(row->op);
    if (!case_arguments_bind(&row->arguments, op, &(problem){""}))
      continue;
    case_call call;
    case_call_make(&row->arguments, &call);
    for (clops_tensor *each = call.tensors; each < call.tensors + call.tensor_count; each++)
      if (each->dtype != CLOPS_NO_DTYPE)
        ASSERT_OK(clops_buffer_create(context, case_storage_bytes(each), &each->buffer));
    if (case_call_run(&call, context, op) == CLOPS_OK) { /* Some rows are there to be refused. */
      total += sweep_a_call(context, op, &call);
      tally.passed++;
    }
    case_call_free(&call);
  }
  printf("operators: %lld faults in %zu cases\n", (long long)total, tally.passed);
  ck_assert_uint_gt(tally.passed, list.count / 2);
  clops_context_release(context);
  case_list_free(&list);
  ck_assert_int_eq(mock.objects, 0);
}
END_TEST

SUITE(operator_sweep, every_operator_survives)

/* Each allocation, each OpenCL call and each file operation fails in turn. */
#include "case_files.h"
#include "lifetime/workload.h"
#include "scratch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* A fault that passes may be mended by a retry; only a lasting one shows the way out. */
static const fault faults[] = {{FAULT_HEAP, ENOMEM, false},
                               {FAULT_HEAP, ENOMEM, true},
                               {FAULT_DRIVER, CL_OUT_OF_HOST_MEMORY, false},
                               {FAULT_DRIVER, CL_OUT_OF_HOST_MEMORY, true},
                               {FAULT_DRIVER, CL_INVALID_OPERATION, false},
                               {FAULT_FILES, ENOSPC, false},
                               {FAULT_FILES, ENOSPC, true}};

static void assert_fits(fault planned, clops_status status) {
  clops_status expected =
      planned.code == CL_INVALID_OPERATION ? CLOPS_ERROR_DRIVER : CLOPS_ERROR_OUT_OF_MEMORY;
  ck_assert_msg(status == CLOPS_OK || (status == expected && planned.source != FAULT_FILES),
                "code %d gave \"%s\": %s", planned.code, clops_status_name(status),
                clops_last_error());
  if (status != CLOPS_OK)
    ck_assert_ptr_nonnull(
        strstr(clops_last_error(), planned.source == FAULT_HEAP ? "host memory" : "OpenCL error"));
}

/* Returns whether the fault struck. */
static bool live_through(fault planned, int64_t spared, const char *folder, uint64_t launches) {
  holdings before = holdings_now();
  clops_context *context = NULL;
  fault_arm(planned, spared);
  clops_status status = workload_open(folder, NULL, &context);
  if (status == CLOPS_OK)
    status = workload_run(context, CLOPS_F16);
  bool struck = fault_disarm();
  assert_fits(planned, status);
  ck_assert(struck || status == CLOPS_OK);
  if (context) {
    ck_assert_uint_eq(statistics_of(context).bytes_in_use, 0);
    ASSERT_OK(workload_run(context, CLOPS_F16));
    clops_context_release(context);
  }
  /* Nothing that the fault left on disk may change what the next context does. */
  uint64_t found = 0;
  ASSERT_OK(workload_round(folder, &found));
  ck_assert_uint_eq(found, launches);
  assert_holdings(before);
  return struck;
}

static void sweep_a_context(bool is_cold) {
  scratch folder = scratch_create();
  uint64_t launches = 0;
  int64_t total = 0;
  ASSERT_OK(workload_round(folder.paths[0], &launches));
  for (size_t i = 0; i < COUNT_OF(faults); i++) {
    int64_t spared = 0;
    do
      if (is_cold)
        remove_files(folder.paths[0]);
    while (live_through(faults[i], spared++, folder.paths[0], launches));
    ck_assert_int_gt(spared, 1);
    total += spared - 1;
  }
  printf("%s cache: %lld faults\n", is_cold ? "cold" : "warm", (long long)total);
  remove_files(folder.paths[0]);
  scratch_remove(&folder);
}

START_TEST(a_context_on_a_cold_cache_survives) {
  sweep_a_context(true);
}
END_TEST

START_TEST(a_context_on_a_warm_cache_survives) {
  sweep_a_context(false);
}
END_TEST

START_TEST(a_refused_build_quotes_the_log_and_is_tried_again) {
  holdings before = holdings_now();
  int refusals = 0;
  bool struck = true;
  for (int64_t spared = 0; struck; spared++) {
    clops_context *context = NULL;
    ASSERT_OK(workload_open(NULL, NULL, &context));
    fault_arm((fault){FAULT_DRIVER, CL_BUILD_PROGRAM_FAILURE, false}, spared);
    clops_status status = workload_run(context, CLOPS_F32);
    struck = fault_disarm();
    refusals += status == CLOPS_ERROR_BUILD && strstr(clops_last_error(), "the mock's log");
    ASSERT_OK(workload_run(context, CLOPS_F32));
    clops_context_release(context);
  }
  ck_assert_int_gt(refusals, 0);
  assert_holdings(before);
}
END_TEST

/* Its failures are its own to print, and its releases must not fail: it would throw. */
START_TEST(clblast_survives) {
  ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
  holdings before = holdings_now();
  mock.releases_fail = false;
  for (const fault *planned = faults; planned->source != FAULT_FILES; planned++) {
    bool struck = true;
    for (int64_t spared = 0; struck; spared++) {
      clops_context *context = NULL;
      ASSERT_OK(workload_open(NULL, "gemm_clblast=2", &context));
      fault_arm(*planned, spared);
      clops_status status = workload_run(context, CLOPS_F32);
      struck = fault_disarm();
      ck_assert(status == CLOPS_OK || status == CLOPS_ERROR_OUT_OF_MEMORY ||
                status == CLOPS_ERROR_DRIVER);
      ASSERT_OK(workload_run(context, CLOPS_F32));
      clops_context_release(context);
      assert_holdings(before);
    }
  }
}
END_TEST

enum { SPARED, RECOVERED, LOST };

static int list_devices_through(fault planned, int64_t spared) {
  size_t count = 0;
  fault_arm(planned, spared);
  clops_status status = clops_device_count(&count);
  if (!fault_disarm())
    return SPARED;
  bool is_told = status == CLOPS_ERROR_OUT_OF_MEMORY || planned.code == CL_INVALID_OPERATION;
  return is_told && clops_device_count(&count) == CLOPS_OK && count == 1 ? RECOVERED : LOST;
}

/* A process keeps its list of devices, so each fault needs a new one. */
START_TEST(no_fault_hides_the_device_for_good) {
  for (const fault *planned = faults; planned->source != FAULT_FILES; planned++)
    for (int spared = 0, outcome = RECOVERED; outcome != SPARED; spared++) {
      pid_t child = fork();
      if (child == 0)
        _exit(list_devices_through(*planned, spared));
      ck_assert_int_eq(waitpid(child, &outcome, 0), child);
      ck_assert(WIFEXITED(outcome));
      outcome = WEXITSTATUS(outcome);
      ck_assert_msg(outcome == RECOVERED || (outcome == SPARED && spared > 0),
                    "code %d at request %d", planned->code, spared);
    }
}
END_TEST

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
  clops_context *context =
      open_context((clops_context_options){.flags = CLOPS_CONTEXT_NO_DISK_CACHE});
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

SUITE(sweeps, a_context_on_a_cold_cache_survives, a_context_on_a_warm_cache_survives,
      a_refused_build_quotes_the_log_and_is_tried_again, no_fault_hides_the_device_for_good,
      every_operator_survives, HAS_CLBLAST ? clblast_survives : NULL)

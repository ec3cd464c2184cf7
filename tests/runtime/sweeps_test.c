/* Each allocation, each OpenCL call and each file operation fails in turn. */
#include "scratch.h"
#include "workload.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns whether the fault struck. */
static bool live_through(fault planned, int64_t spared, const char *folder, uint64_t launches) {
  holdings before = holdings_now();
  clops_context *context = NULL;
  fault_arm(planned, spared);
  clops_status status = workload_open(folder, ON_ONE_THREAD, &context);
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
  for (size_t i = 0; i < FAULT_KINDS; i++) {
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
    ASSERT_OK(workload_open(NULL, ON_ONE_THREAD, &context));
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
  SKIP_UNLESS(HAS_CLBLAST, "this build has no CLBlast");
  ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
  holdings before = holdings_now();
  mock.releases_fail = false;
  for (const fault *planned = faults; planned->source != FAULT_FILES; planned++) {
    bool struck = true;
    for (int64_t spared = 0; struck; spared++) {
      clops_context *context = NULL;
      ASSERT_OK(workload_open(NULL, ON_ONE_THREAD ",gemm_clblast=2", &context));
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

static clops_status open_tuned(const char *folder, clops_context **context) {
  clops_context_options options = {.size = sizeof options,
                                   .flags = CLOPS_CONTEXT_TUNING | CLOPS_CONTEXT_NO_DISK_CACHE,
                                   .tuning_dir = folder};
  return clops_context_create(&options, context);
}

static int64_t map_group_of(const clops_context *context) {
  clops_tunable found = {.size = sizeof found, .name = ""};
  for (size_t i = 0; strcmp(found.name, "map_group") != 0; i++)
    if (clops_tunable_describe(context, i, &found) != CLOPS_OK)
      return 0;
  return found.value;
}

/* `is_loaded` gets whether the file's value was there, or else a notice of why not. */
static clops_status retune(const char *folder, int64_t from, int64_t to, bool *is_loaded) {
  clops_context *context = NULL;
  clops_status status = open_tuned(folder, &context);
  *is_loaded = !context || map_group_of(context) == from || clops_tuning_notice(context);
  if (status == CLOPS_OK)
    status = clops_tunable_set(context, "map_group", to);
  if (status == CLOPS_OK)
    status = clops_tuning_save(context);
  clops_context_release(context);
  return status;
}

START_TEST(a_tuning_file_is_neither_lost_nor_silently_ignored) {
  ck_assert_int_eq(unsetenv("CLOPS_NO_TUNING_FILE"), 0);
  scratch folder = scratch_create();
  holdings before = holdings_now();
  int64_t stored = 32;
  bool is_loaded = false;
  ASSERT_OK(retune(folder.paths[0], 0, stored, &is_loaded));
  for (const fault *planned = faults; planned < faults + FAULT_KINDS; planned++) {
    bool struck = true;
    for (int64_t spared = 0; struck; spared++) {
      int64_t next = stored == 32 ? 64 : 32;
      fault_arm(*planned, spared);
      clops_status status = retune(folder.paths[0], stored, next, &is_loaded);
      struck = fault_disarm();
      if (planned->source != FAULT_FILES || status != CLOPS_ERROR_FILE)
        assert_fits(*planned, status);
      ck_assert(is_loaded);
      stored = status == CLOPS_OK ? next : stored;
      clops_context *context = NULL;
      ASSERT_OK(open_tuned(folder.paths[0], &context));
      ck_assert_int_eq(map_group_of(context), stored);
      clops_context_release(context);
      assert_holdings(before);
    }
  }
  ck_assert_uint_eq(remove_files(folder.paths[0]), 1);
  scratch_remove(&folder);
}
END_TEST

SUITE(sweeps, a_tuning_file_is_neither_lost_nor_silently_ignored,
      a_context_on_a_cold_cache_survives, a_context_on_a_warm_cache_survives,
      a_refused_build_quotes_the_log_and_is_tried_again, no_fault_hides_the_device_for_good,
      clblast_survives)

/* Threads on one context and on several, with real results. */
#include "fixtures.h"
#include "scratch.h"
#include "team.h"

#include <stdio.h>

enum { ROUNDS = 100 };

/* All threads use one kernel with arguments of their own. */
static bool multiply_once(clops_context *context, teammate *self, int round) {
  float given[4] = {(float)round}, found[4] = {0};
  int factor = self->number + 1;
  clops_tensor input = {0}, output = {0};
  bool failed = clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(4), &input) ||
                clops_tensor_upload(&input, given, sizeof given) ||
                clops_mul_scalar(context, &input, clops_int(factor), &output) ||
                clops_tensor_download(&output, found, sizeof found) ||
                (round % 10 == 0 && clops_context_trim(context));
  clops_tensor_release(&input);
  clops_tensor_release(&output);
  if (failed)
    return problem_set(&self->why, "%s", clops_last_error());
  return found[0] == (float)(round * factor) ||
         problem_set(&self->why, "%d * %d gave %g", round, factor, found[0]);
}

static bool multiply(clops_context *context, teammate *self) {
  for (int round = 1; round <= ROUNDS; round++)
    if (!multiply_once(context, self, round))
      return false;
  return true;
}

static bool multiply_on_shared_context(teammate *self) {
  return multiply(self->shared, self);
}

START_TEST(threads_share_one_build_and_get_their_own_results) {
  clops_context *context =
      open_context((clops_context_options){.flags = CLOPS_CONTEXT_NO_DISK_CACHE});
  run_team(multiply_on_shared_context, context);
  clops_statistics after = statistics_of(context);
  ck_assert_uint_eq(after.programs_built, 1);
  ck_assert_uint_eq(after.launches, TEAM_SIZE * ROUNDS);
  ck_assert_uint_eq(after.bytes_in_use, 0);
  clops_context_release(context);
}
END_TEST

static bool multiply_on_own_context(teammate *self) {
  clops_context_options options = {.size = sizeof options, .cache_dir = self->shared};
  clops_context *context = NULL;
  if (clops_context_create(&options, &context))
    return problem_set(&self->why, "%s", clops_last_error());
  bool is_right = multiply(context, self);
  clops_context_release(context);
  return is_right;
}

START_TEST(contexts_of_several_threads_share_a_cold_cache) {
  scratch folder = scratch_create();
  run_team(multiply_on_own_context, folder.paths[0]);
  ck_assert_uint_eq(remove_files(folder.paths[0]), 1);
  scratch_remove(&folder);
}
END_TEST

/* Each step has a number of its own and takes the last one's memory, so order matters. */
static bool run_a_long_chain(teammate *self) {
  clops_context *context = self->shared;
  clops_tensor sum = {0};
  float expected = 0, found = 0;
  bool failed = clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(1), &sum) ||
                clops_tensor_upload(&sum, &expected, sizeof expected);
  for (int step = 0; step < 1000 && !failed; step++) {
    clops_tensor next = {0};
    int term = (step + self->number) % 7;
    failed = clops_rsub_scalar(context, &sum, clops_int(term), clops_int(1), &next);
    expected = (float)term - expected;
    clops_tensor_release(&sum);
    sum = next;
  }
  failed = failed || clops_tensor_download(&sum, &found, sizeof found);
  clops_tensor_release(&sum);
  if (failed)
    return problem_set(&self->why, "%s", clops_last_error());
  return found == expected || problem_set(&self->why, "%g is not %g", found, expected);
}

START_TEST(the_submitting_thread_keeps_each_callers_order) {
  clops_context *context = open_context((clops_context_options){.tuning = "submit_thread=1"});
  run_team(run_a_long_chain, context);
  run_team(multiply_on_shared_context, context);
  clops_context_release(context);
}
END_TEST

static bool fail_together(teammate *self) {
  char name[32];
  snprintf(name, sizeof name, "thread.%d", self->number);
  clops_operator_find(name, &(const clops_operator *){NULL});
  pthread_barrier_wait(self->together);
  return strstr(clops_last_error(), name) ||
         problem_set(&self->why, "%s was told: %s", name, clops_last_error());
}

START_TEST(each_thread_has_its_own_message) {
  run_team(fail_together, NULL);
}
END_TEST

SUITE(threads, threads_share_one_build_and_get_their_own_results,
      contexts_of_several_threads_share_a_cold_cache,
      the_submitting_thread_keeps_each_callers_order, each_thread_has_its_own_message)

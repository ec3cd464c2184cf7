/* Who is told of a bad index, among several threads and queues. */
#include "fixtures.h"
#include "team.h"

#include <stdio.h>

/* Selects one element of four. It waits for nothing, and asserts nothing. */
static bool select_element(clops_context *context, int64_t position) {
  clops_tensor table = {0}, index = {0}, out = {0};
  bool failed = clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(4), &table) ||
                clops_tensor_create(context, CLOPS_I64, CLOPS_INTS(1), &index) ||
                clops_tensor_upload(&index, &position, sizeof position) ||
                clops_index_select(context, &table, 0, &index, &out);
  clops_tensor_release(&table);
  clops_tensor_release(&index);
  clops_tensor_release(&out);
  return !failed;
}

static bool hear_of_own_index(teammate *self) {
  clops_context *context = self->shared;
  bool is_guilty = self->number % 2;
  bool is_queued = select_element(context, is_guilty ? 100 + self->number : 0);
  pthread_barrier_wait(self->together);
  clops_status status = self->number == 0 ? clops_synchronize(context) : CLOPS_OK;
  pthread_barrier_wait(self->together);
  if (self->number > 0)
    status = clops_synchronize(context);

  char words[32] = "index 10"; /* The first to wait hears of somebody's. */
  if (is_guilty)
    snprintf(words, sizeof words, "index %d ", 100 + self->number);
  bool is_right = is_guilty || self->number == 0
                      ? status == CLOPS_ERROR_INDEX && strstr(clops_last_error(), words)
                      : status == CLOPS_OK;
  return (is_queued && is_right && clops_synchronize(context) == CLOPS_OK) ||
         problem_set(&self->why, "%s: %s", clops_status_name(status), clops_last_error());
}

START_TEST(each_thread_hears_of_its_own_once_though_another_waited_first) {
  clops_context *context = open_context((clops_context_options){0});
  for (int round = 0; round < 2; round++)
    run_team(hear_of_own_index, context);
  ASSERT_OK(clops_synchronize(context));
  clops_context_release(context);
}
END_TEST

static bool leave_without_waiting(teammate *self) {
  return select_element(self->shared, self->number == 3 ? 7 : 0) ||
         problem_set(&self->why, "%s", clops_last_error());
}

static bool wait_in_peace(teammate *self) {
  return clops_synchronize(self->shared) == CLOPS_OK ||
         problem_set(&self->why, "%s", clops_last_error());
}

START_TEST(one_whose_thread_never_waits_goes_to_the_first_that_does) {
  clops_context *context = open_context((clops_context_options){0});
  run_team(leave_without_waiting, context);
  ASSERT_FAILS(clops_synchronize(context), CLOPS_ERROR_INDEX, "index 7 is out of range");
  ASSERT_OK(clops_synchronize(context));
  run_team(wait_in_peace, context); /* The system may give them the old threads' identities. */
  clops_context_release(context);
}
END_TEST

enum { BY_EVENT, BY_QUEUE_THAT_FOLLOWS, BY_CONTEXT, AFTER_RELEASE, WAYS };

START_TEST(every_wait_that_covers_another_queues_kernel_reports_it) {
  clops_context *context = open_context((clops_context_options){0});
  clops_queue *usual = clops_context_default_queue(context), *side = NULL;
  for (int way = 0; way < WAYS; way++) {
    clops_event *selected = NULL;
    ASSERT_OK(clops_queue_create(context, &side));
    ASSERT_OK(clops_queue_make_current(side));
    ck_assert(select_element(context, 7));
    ASSERT_OK(clops_queue_synchronize(usual));
    if (way == BY_EVENT || way == BY_QUEUE_THAT_FOLLOWS)
      ASSERT_OK(clops_queue_record(side, &selected));
    if (way == BY_QUEUE_THAT_FOLLOWS)
      ASSERT_OK(clops_queue_wait(usual, selected));
    if (way == AFTER_RELEASE)
      clops_queue_release(side);
    clops_status status = way == BY_EVENT     ? clops_event_synchronize(selected)
                          : way == BY_CONTEXT ? clops_synchronize(context)
                                              : clops_queue_synchronize(usual);
    ASSERT_FAILS(status, CLOPS_ERROR_INDEX, "index 7 is out of range");
    ASSERT_OK(clops_synchronize(context));
    clops_event_release(selected);
    if (way != AFTER_RELEASE)
      clops_queue_release(side);
  }
  clops_context_release(context);
}
END_TEST

SUITE(late_errors, each_thread_hears_of_its_own_once_though_another_waited_first,
      one_whose_thread_never_waits_goes_to_the_first_that_does,
      every_wait_that_covers_another_queues_kernel_reports_it)

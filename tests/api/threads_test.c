/* One context under several threads. Check's assertions are for the main thread alone. */
#include "api/fixtures.h"

#include <pthread.h>
#include <stdio.h>

enum { THREADS = 8, ROUNDS = 100 };

typedef struct worker {
  pthread_t thread;
  pthread_barrier_t *together;
  clops_context *context;
  int number;
  problem why; /* Empty if all went well. */
} worker;

static void run_workers(clops_context *context, void *(*work)(void *)) {
  worker workers[THREADS];
  pthread_barrier_t together;
  pthread_barrier_init(&together, NULL, THREADS);
  for (int i = 0; i < THREADS; i++) {
    workers[i] = (worker){.together = &together, .context = context, .number = i + 1};
    ck_assert_int_eq(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
  }
  for (int i = 0; i < THREADS; i++)
    pthread_join(workers[i].thread, NULL);
  pthread_barrier_destroy(&together);
  for (int i = 0; i < THREADS; i++)
    ck_assert_str_eq(workers[i].why.text, "");
}

/* All threads use one kernel with arguments of their own, and buffers from one pool. */
static bool multiply_once(worker *self, int round) {
  float given[4] = {(float)round}, found[4] = {0};
  clops_tensor input = {0}, output = {0};
  bool failed = clops_tensor_create(self->context, CLOPS_F32, CLOPS_INTS(4), &input) ||
                clops_tensor_upload(&input, given, sizeof given) ||
                clops_mul_scalar(self->context, &input, clops_int(self->number), &output) ||
                clops_tensor_download(&output, found, sizeof found);
  clops_tensor_release(&input);
  clops_tensor_release(&output);
  if (failed)
    return problem_set(&self->why, "%s", clops_last_error());
  return found[0] == (float)(round * self->number) ||
         problem_set(&self->why, "%d * %d gave %g", round, self->number, found[0]);
}

static void *multiply(void *argument) {
  worker *self = argument;
  pthread_barrier_wait(self->together);
  for (int round = 1; round <= ROUNDS && multiply_once(self, round); round++)
    if (round % 10 == 0)
      clops_context_trim(self->context);
  return NULL;
}

START_TEST(threads_share_one_build_and_get_their_own_results) {
  clops_context *context =
      open_context((clops_context_options){.flags = CLOPS_CONTEXT_NO_DISK_CACHE});
  run_workers(context, multiply);
  clops_statistics after = statistics_of(context);
  ck_assert_uint_eq(after.programs_built, 1);
  ck_assert_uint_eq(after.launches, THREADS * ROUNDS);
  ck_assert_uint_eq(after.bytes_in_use, 0);
  clops_context_release(context);
}
END_TEST

static void *fail_together(void *argument) {
  worker *self = argument;
  char name[32];
  snprintf(name, sizeof name, "thread.%d", self->number);
  clops_operator_find(name, &(const clops_operator *){NULL});
  pthread_barrier_wait(self->together);
  if (!strstr(clops_last_error(), name))
    problem_set(&self->why, "%s was told: %s", name, clops_last_error());
  return NULL;
}

START_TEST(each_thread_has_its_own_message) {
  run_workers(NULL, fail_together);
}
END_TEST

SUITE(threads, threads_share_one_build_and_get_their_own_results, each_thread_has_its_own_message)

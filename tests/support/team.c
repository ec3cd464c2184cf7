/* Eight threads that start together. */
#include "team.h"

#include <check.h>

static void *start(void *argument) {
  teammate *self = argument;
  pthread_barrier_wait(self->together);
  return self->work(self) ? NULL : self;
}

void run_team(bool (*work)(teammate *self), void *shared) {
  teammate team[TEAM_SIZE];
  pthread_t threads[TEAM_SIZE];
  void *failed[TEAM_SIZE];
  pthread_barrier_t together;
  pthread_barrier_init(&together, NULL, TEAM_SIZE);
  for (int i = 0; i < TEAM_SIZE; i++) {
    team[i] = (teammate){.number = i, .shared = shared, .together = &together, .work = work};
    ck_assert_int_eq(pthread_create(&threads[i], NULL, start, &team[i]), 0);
  }
  for (int i = 0; i < TEAM_SIZE; i++)
    pthread_join(threads[i], &failed[i]);
  pthread_barrier_destroy(&together);
  for (int i = 0; i < TEAM_SIZE; i++)
    ck_assert_msg(!failed[i], "thread %d: %s", i, team[i].why.text);
}

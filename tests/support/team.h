/* Eight threads that start together. Check's assertions are for the main thread alone. */
#ifndef TESTS_API_TEAM_H
#define TESTS_API_TEAM_H

#include "cases/support.h"

#include <pthread.h>

enum { TEAM_SIZE = 8 };

typedef struct teammate {
  int number; /* From 0. */
  void *shared;
  pthread_barrier_t *together;
  bool (*work)(struct teammate *self);
  problem why; /* If its work returned false. */
} teammate;

/* Fails the test if the work of any fails. */
void run_team(bool (*work)(teammate *self), void *shared);

#endif

/* The search for better values of tunables. It knows no device, only the subject's functions. */
#ifndef TUNE_SEARCH_H
#define TUNE_SEARCH_H

#include <clops/tuning.h>

#include <stdbool.h>

typedef struct search_case {
  double calls; /* Its weight. */
  double us;
  bool *reads; /* For each tunable: whether the case's plan depends on it. */
} search_case;

typedef enum attempt_result {
  ATTEMPT_KEPT,
  ATTEMPT_NO_GAIN, /* None beyond noise. */
  ATTEMPT_SLOWER,  /* In some case, whatever the others gain. */
  ATTEMPT_FAILED,  /* A case did not run, or was wrong. */
  ATTEMPT_OUT_OF_TIME
} attempt_result;

typedef struct search_attempt {
  const clops_tunable *tunable;
  int64_t from, to;
  attempt_result result;
  size_t case_count;     /* Of the cases that read the tunable. */
  double old_us, new_us; /* If it was kept: their summed time. */
} search_attempt;

typedef struct search_subject {
  clops_tunable *tunables; /* The search keeps each `value` at the best so far. */
  size_t tunable_count;
  search_case *cases; /* Right and timed under those values. The search keeps them so. */
  size_t case_count;

  void *user;
  bool (*set)(void *user, const clops_tunable *tunable, int64_t value);
  bool (*time)(void *user, size_t index, double *us, bool *reads); /* `reads` may be NULL. */
  bool (*is_right)(void *user, size_t index);
  bool (*has_time)(void *user);
  /* Hears of each attempt, once the best value is set again. False ends the search. */
  bool (*settle)(void *user, const search_attempt *attempt);
} search_subject;

/* Returns whether it tried all that it wanted to. */
bool search_tunables(const search_subject *subject);

/* Races one value against the best so far, and keeps it if it wins and is right. */
search_attempt attempt_value(const search_subject *subject, size_t tunable, int64_t value);

#endif

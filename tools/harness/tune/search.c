/*
 * Which values to try, and in what order. A sweep gives each tunable one step down and one up,
 * those that govern the most time first; later sweeps look further. So any budget is spent widely.
 */
#include "tune/search.h"

#include "cases/support.h"

#include <stdlib.h>

enum {
  FEW_VALUES = 15,   /* Such a range may be a list of choices, in no order: all are tried. */
  MOST_DOUBLINGS = 3 /* In a larger one. */
};
enum { DOWN, UP, WAYS };

typedef struct walk {
  size_t tunable;
  double governed_us;
  int distance[WAYS]; /* The steps to the next value to try; 0 once that way is given up. */
} walk;

static bool has_few_values(const clops_tunable *choice) {
  return !(choice->flags & CLOPS_TUNABLE_POWER_OF_TWO) && choice->most - choice->least < FEW_VALUES;
}

/* False if that is past the end of the range, or too far to be worth trying. */
static bool value_at(const clops_tunable *choice, int way, int distance, int64_t *value) {
  bool is_few = has_few_values(choice);
  int64_t at = choice->value, end = way == UP ? choice->most : choice->least;
  for (int step = 0; step < distance; step++) {
    if (at == end || (!is_few && step == MOST_DOUBLINGS))
      return false;
    if (is_few || at <= 0)
      at += way == UP ? 1 : -1;
    else if (way == UP)
      at = at > end / 2 ? end : 2 * at;
    else
      at = at / 2 < end ? end : at / 2;
  }
  *value = at;
  return distance > 0;
}

/* Goes on for as long as it gains. False ends the search. */
static bool advance(const search_subject *subject, walk *path, int way) {
  const clops_tunable *choice = &subject->tunables[path->tunable];
  for (int64_t value = 0; value_at(choice, way, path->distance[way], &value);) {
    search_attempt attempt = attempt_value(subject, path->tunable, value);
    if (!subject->settle(subject->user, &attempt) || attempt.result == ATTEMPT_OUT_OF_TIME)
      return false;
    if (attempt.result != ATTEMPT_KEPT) {
      bool may_improve = attempt.result == ATTEMPT_NO_GAIN || has_few_values(choice);
      path->distance[way] = may_improve ? path->distance[way] + 1 : 0;
      return true;
    }
    path->distance[way] = 1;
    path->distance[!way] = 0;
  }
  path->distance[way] = 0;
  return true;
}

static int heaviest_first(const void *left, const void *right) {
  const walk *a = left, *b = right;
  if (a->governed_us != b->governed_us)
    return a->governed_us < b->governed_us ? 1 : -1;
  return (a->tunable > b->tunable) - (a->tunable < b->tunable);
}

/* Returns whether any tunable that a case reads has values left to try. */
static bool order_walks(const search_subject *subject, walk *walks) {
  bool any_left = false;
  for (walk *path = walks; path < walks + subject->tunable_count; path++) {
    path->governed_us = 0;
    for (size_t i = 0; i < subject->case_count; i++)
      if (subject->cases[i].reads[path->tunable])
        path->governed_us += subject->cases[i].calls * subject->cases[i].us;
    any_left |= path->governed_us > 0 && (path->distance[DOWN] || path->distance[UP]);
  }
  qsort(walks, subject->tunable_count, sizeof *walks, heaviest_first);
  return any_left;
}

bool search_tunables(const search_subject *subject) {
  walk *walks = allocate(subject->tunable_count, sizeof *walks);
  for (size_t i = 0; i < subject->tunable_count; i++)
    walks[i] = (walk){.tunable = i, .distance = {1, 1}};
  bool goes_on = true;
  while (goes_on && order_walks(subject, walks))
    for (size_t i = 0; goes_on && i < subject->tunable_count && walks[i].governed_us > 0; i++)
      goes_on = advance(subject, &walks[i], DOWN) && advance(subject, &walks[i], UP);
  free(walks);
  return goes_on;
}

/* One value against the best so far, on the cases that read its tunable. */
#include "cases/support.h"
#include "tune/search.h"

#include <math.h>
#include <stdlib.h>

/*
 * The new value's worst round must beat the old one's best by least_gain. If both are equally fast,
 * noise alone orders seven rounds of each like that at most once in 3,432 times.
 */
enum { ROUNDS = 7 };
static const double least_gain = 0.02;

/* What a single case may lose. The values also serve shapes that the search never saw. */
static const double most_loss = 0.10, hopeless_loss = 1.0, timer_step_us = 1;

enum { OLD, NEW, SIDES };

typedef struct race {
  const search_subject *subject;
  size_t tunable;
  int64_t values[SIDES];
  struct runner {
    size_t index;
    double best_us[SIDES];
  } * runners;
  size_t runner_count;
} race;

static bool set_side(const race *it, int side) {
  const search_subject *subject = it->subject;
  return subject->set(subject->user, &subject->tunables[it->tunable], it->values[side]);
}

static bool loses(const struct runner *runner, double loss) {
  return runner->best_us[NEW] > runner->best_us[OLD] * (1 + loss) + timer_step_us;
}

/* The sides take turns to go first, so that a drifting clock or a warm cache favours neither. */
static attempt_result run_round(const race *it, int round, double total_us[SIDES]) {
  const search_subject *subject = it->subject;
  for (struct runner *runner = it->runners; runner < it->runners + it->runner_count; runner++) {
    if (!subject->has_time(subject->user))
      return ATTEMPT_OUT_OF_TIME;
    for (int turn = 0; turn < SIDES; turn++) {
      int side = (round + turn) % SIDES;
      double us = 0;
      if (!set_side(it, side) || !subject->time(subject->user, runner->index, &us, NULL))
        return ATTEMPT_FAILED;
      total_us[side] += subject->cases[runner->index].calls * us;
      runner->best_us[side] = fmin(runner->best_us[side], us);
    }
    if (loses(runner, hopeless_loss))
      return ATTEMPT_SLOWER;
  }
  return ATTEMPT_KEPT;
}

static attempt_result run_rounds(const race *it) {
  double best_old = INFINITY, best_new = INFINITY, worst_new = 0;
  for (int round = 0; round < ROUNDS; round++) {
    double total_us[SIDES] = {0};
    attempt_result result = run_round(it, round, total_us);
    if (result != ATTEMPT_KEPT)
      return result;
    best_old = fmin(best_old, total_us[OLD]);
    best_new = fmin(best_new, total_us[NEW]);
    worst_new = fmax(worst_new, total_us[NEW]);
    if (worst_new >= best_old * (1 - least_gain))
      return best_new > best_old * (1 + most_loss) ? ATTEMPT_SLOWER : ATTEMPT_NO_GAIN;
  }
  for (size_t i = 0; i < it->runner_count; i++)
    if (loses(&it->runners[i], most_loss))
      return ATTEMPT_SLOWER;
  return ATTEMPT_KEPT;
}

/* A new value may send a case down another path, which reads other tunables. */
static attempt_result check_winner(const race *it) {
  const search_subject *subject = it->subject;
  for (size_t i = 0; i < it->runner_count; i++) {
    size_t index = it->runners[i].index;
    double us = 0;
    if (!subject->has_time(subject->user))
      return ATTEMPT_OUT_OF_TIME;
    if (!set_side(it, NEW) || !subject->is_right(subject->user, index) ||
        !subject->time(subject->user, index, &us, subject->cases[index].reads))
      return ATTEMPT_FAILED;
  }
  return ATTEMPT_KEPT;
}

search_attempt attempt_value(const search_subject *subject, size_t tunable, int64_t value) {
  clops_tunable *choice = &subject->tunables[tunable];
  race it = {.subject = subject,
             .tunable = tunable,
             .values = {choice->value, value},
             .runners = allocate(subject->case_count, sizeof *it.runners)};
  for (size_t i = 0; i < subject->case_count; i++)
    if (subject->cases[i].reads[tunable])
      it.runners[it.runner_count++] = (struct runner){i, {INFINITY, INFINITY}};
  search_attempt attempt = {choice, choice->value, value, run_rounds(&it), it.runner_count, 0, 0};
  if (attempt.result == ATTEMPT_KEPT)
    attempt.result = check_winner(&it);
  if (attempt.result == ATTEMPT_KEPT) {
    choice->value = value;
    for (const struct runner *each = it.runners; each < it.runners + it.runner_count; each++) {
      search_case *timed = &subject->cases[each->index];
      attempt.old_us += timed->calls * each->best_us[OLD];
      attempt.new_us += timed->calls * each->best_us[NEW];
      timed->us = each->best_us[NEW];
    }
  } else if (!set_side(&it, OLD)) {
    attempt.result = ATTEMPT_FAILED;
  }
  free(it.runners);
  return attempt;
}

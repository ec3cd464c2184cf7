/* Setting, timing and checking on a real device. */
#include "cli/tune_device.h"

#include "check/timing.h"
#include "check/trial.h"

#include <stdlib.h>

static bool passes(tuned_device *device, check_outcome outcome) {
  device->last = outcome;
  return outcome.verdict == VERDICT_PASS;
}

static bool set_value(void *user, const clops_tunable *tunable, int64_t value) {
  tuned_device *device = user;
  clops_status status = clops_tunable_set(device->run->context, tunable->name, value);
  return status == CLOPS_OK || passes(device, outcome_of_status(status));
}

/* Marks the tunables that were read since the last time. */
static void take_reads(tuned_device *device, bool *reads) {
  for (size_t i = 0; i < device->subject.tunable_count; i++) {
    clops_tunable now = {.size = sizeof now}, *before = &device->subject.tunables[i];
    (void)clops_tunable_describe(device->run->context, i, &now);
    if (reads && now.reads != before->reads)
      reads[i] = true;
    before->reads = now.reads;
  }
}

static bool time_one(void *user, size_t index, double *us, bool *reads) {
  tuned_device *device = user;
  const ready_case *ready = &device->ready[index];
  case_timing timing;
  take_reads(device, NULL);
  check_outcome outcome =
      time_case(device->tools, device->flush_buffer, ready->op, &ready->bound, &timing);
  take_reads(device, reads);
  *us = timing.us;
  case_timing_free(&timing);
  const char *given_up = clops_context_fallback(device->run->context, device->fallback_count);
  if (given_up && outcome.verdict == VERDICT_PASS) {
    outcome.verdict = VERDICT_ERROR;
    problem_set(&outcome.why, "it cost a fast path: %s", given_up);
  }
  return passes(device, outcome);
}

static bool is_right(void *user, size_t index) {
  tuned_device *device = user;
  return passes(device, check_ready_case(device->tools, &device->ready[index]));
}

/* Paths that fail under the best values are no candidate's fault. */
static void accept_fallbacks(tuned_device *device) {
  while (clops_context_fallback(device->run->context, device->fallback_count))
    device->fallback_count++;
}

static bool attach(tuned_device *device, problem *why) {
  device->tools = harness_create(device->run->context);
  device->fallback_count = 0;
  return create_flush_buffer(device->tools, &device->flush_buffer, why);
}

static void detach(tuned_device *device) {
  clops_buffer_release(device->flush_buffer);
  harness_free(device->tools);
  device->flush_buffer = NULL;
  device->tools = NULL;
}

bool tuned_device_open(tuned_device *device, cli_run *run, problem *why) {
  size_t count = clops_tunable_count();
  *device = (tuned_device){.subject = {.tunables = allocate(count, sizeof(clops_tunable)),
                                       .tunable_count = count,
                                       .cases = allocate(run->cases.count, sizeof(search_case)),
                                       .user = device,
                                       .set = set_value,
                                       .time = time_one,
                                       .is_right = is_right},
                           .run = run,
                           .ready = allocate(run->cases.count, sizeof(ready_case))};
  for (size_t i = 0; i < count; i++) {
    device->subject.tunables[i].size = sizeof(clops_tunable);
    if (clops_tunable_describe(run->context, i, &device->subject.tunables[i]) != CLOPS_OK)
      return problem_set(why, "%s", clops_last_error());
  }
  return attach(device, why);
}

case_record tuned_device_add(tuned_device *device, const test_case *source) {
  search_subject *subject = &device->subject;
  size_t index = subject->case_count;
  case_record record = {0};
  if (!make_ready(source, device->run->options->max_bytes, &device->ready[index], &record))
    return record;
  search_case added = {.reads = allocate(subject->tunable_count, sizeof(bool))};
  for (size_t i = 0; i < source->use_count; i++)
    added.calls += (double)source->uses[i].count;
  bool is_good = is_right(device, index); /* First, so that self-tests are not timed. */
  accept_fallbacks(device);
  is_good = is_good && time_one(device, index, &added.us, added.reads);
  record_outcome(&record, &device->last);
  if (is_good) {
    subject->cases[subject->case_count++] = added;
  } else {
    free(added.reads);
    case_arguments_free(&device->ready[index].bound);
  }
  return record;
}

bool tuned_device_renew(tuned_device *device, problem *why) {
  const search_subject *subject = &device->subject;
  detach(device);
  if (!run_renew_context(device->run, why) || !attach(device, why))
    return false;
  for (size_t i = 0; i < subject->tunable_count; i++)
    if (!set_value(device, &subject->tunables[i], subject->tunables[i].value))
      return problem_set(why, "%s", device->last.why.text);
  for (size_t i = 0; i < subject->case_count; i++)
    dry_run_ready_case(device->run->context, &device->ready[i], clops_prepare);
  accept_fallbacks(device);
  return true;
}

void tuned_device_close(tuned_device *device) {
  detach(device);
  for (size_t i = 0; i < device->subject.case_count; i++) {
    free(device->subject.cases[i].reads);
    case_arguments_free(&device->ready[i].bound);
  }
  free(device->ready);
  free(device->subject.cases);
  free(device->subject.tunables);
}

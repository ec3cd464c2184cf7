/* A run's device and cases, as the subject of a search. */
#ifndef CLI_TUNE_DEVICE_H
#define CLI_TUNE_DEVICE_H

#include "cli/ready.h"
#include "cli/run.h"
#include "tune/search.h"

typedef struct tuned_device {
  search_subject subject; /* Its `user` is this; `has_time` and `settle` are left to the owner. */
  cli_run *run;
  harness *tools;
  clops_buffer *flush_buffer;
  ready_case *ready; /* One for each of the subject's cases. */
  size_t fallback_count;
  check_outcome last; /* Of the last case that was checked or timed. */
} tuned_device;

/* Close it after a failure too. */
bool tuned_device_open(tuned_device *device, cli_run *run, problem *why);
void tuned_device_close(tuned_device *device);

/* Checks and times a case, and adds it to the subject if it is right. */
case_record tuned_device_add(tuned_device *device, const test_case *source);

/*
 * Starts again on a new context, with the best values so far. A bad candidate can leave a context
 * broken, or make it give up a fast path.
 */
bool tuned_device_renew(tuned_device *device, problem *why);

#endif

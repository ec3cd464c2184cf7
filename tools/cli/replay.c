/* clops replay: checks each case against its host reference. */
#include "check/check.h"
#include "cli/cli.h"

/* Some tens of milliseconds of one core. docs/checking.md says what this covers. */
#define REPLAY_BUDGET ((sample_budget){.reads = 1 << 21, .values = 1 << 15})

static void replay_case(cli_run *run, const ready_case *ready, case_record *record, void *tools) {
  (void)run;
  check_options options = {.budget = REPLAY_BUDGET};
  check_outcome outcome = check_case(tools, ready->op, &ready->bound, &options);
  record_outcome(record, &outcome);
  if (outcome.verdict == VERDICT_PASS) {
    cJSON_AddNumberToObject(record->fields, "compared", (double)outcome.values_compared);
    cJSON_AddBoolToObject(record->fields, "sampled", !outcome.is_complete);
  }
}

int command_replay(const cli_options *options) {
  cli_run run;
  int status = run_open(&run, options, 0);
  if (status == EXIT_ALL_WELL) {
    harness *tools = harness_create(run.context);
    status = run_cases(&run, replay_case, tools);
    harness_free(tools);
  }
  run_close(&run);
  return status;
}

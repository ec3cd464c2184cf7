/* clops replay: checks each case against its host reference. */
#include "cli/commands.h"
#include "cli/runner.h"

static void replay_case(cli_run *run, const ready_case *ready, case_record *record, void *tools) {
  (void)run;
  check_outcome outcome = check_ready_case(tools, ready);
  record_outcome(record, &outcome);
  if (outcome.verdict == VERDICT_PASS) {
    cJSON_AddNumberToObject(record->fields, "compared", (double)outcome.values_compared);
    cJSON_AddBoolToObject(record->fields, "sampled", !outcome.is_complete);
  }
}

int command_replay(const cli_options *options) {
  cli_run run;
  int status = run_open(&run, options, RUN_BUILT_AHEAD);
  if (status == EXIT_ALL_WELL) {
    harness *tools = harness_create(run.context);
    status = run_cases(&run, replay_case, tools);
    harness_free(tools);
  }
  run_close(&run);
  return status;
}

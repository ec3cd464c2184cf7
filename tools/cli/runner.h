/* Takes the cases of a run through a command. */
#ifndef CLI_RUNNER_H
#define CLI_RUNNER_H

#include "cli/ready.h"
#include "cli/run.h"

typedef void case_runner(cli_run *run, const ready_case *ready, case_record *record, void *user);

/*
 * Gives each case to `runner`, under a progress bar on a terminal; prints what went wrong and a
 * summary per operator; writes the JSON file. Returns the exit status. Unless the run is timed,
 * cases run on all cores at once.
 */
int run_cases(cli_run *run, case_runner *runner, void *user);

/* One case, for a command with output of its own, which ends with run_finish. */
case_record run_case(cli_run *run, const test_case *source, case_runner *runner, void *user);

#endif

/* Results as text for people: a line for a case, and a table of operators. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "cli/record.h"
#include "cli/run.h"

void print_record(FILE *stream, const test_case *source, const case_record *record);

/* `records` has one for each of the run's cases. */
void print_summary(const cli_run *run, const case_record *records, double seconds);

#endif

/* What the suites that run files of cases share. */
#ifndef TESTS_CASE_FILES_H
#define TESTS_CASE_FILES_H

#include "check/check.h"
#include "testing.h"

/* Far more than `clops replay` spends, so that most cases in the tests are compared whole. */
#define TEST_BUDGET ((sample_budget){.reads = 1 << 25, .values = 1 << 20})

/* Whether an environment variable is 1. */
bool is_asked_for(const char *variable);

/* Whether CLOPS_TEST_FULL asks for true sizes and for every variant. */
bool is_full_run(void);

/*
 * True on PoCL, which may take seconds for a program, unless CLOPS_TEST_SLOW or CLOPS_TEST_FULL
 * is 1. CI must run in another step whatever a test then leaves out.
 */
bool spares_builds(void);

/* In that case, skips a test of many programs with a GPU's work shapes. */
void skip_if_builds_are_slow(void);

/* Appends the rows of a file or folder, or fails the test. */
void read_cases(case_list *list, const char *path);

/* Appends the rows of every FAMILY.tsv in a folder of testdata/. */
void read_every_family(case_list *list, const char *folder);

typedef struct case_tally {
  size_t passed, failed, skipped;
} case_tally;

/* Visits each FAMILY.tsv in a folder of testdata/, or only that of CLOPS_TEST_FAMILY. */
void for_each_family(const char *folder, void (*visit)(const char *path, case_tally *tally),
                     case_tally *tally);

/* Finds a row's operator and binds its arguments in place. NULL, and a failure, if it cannot. */
const clops_operator *bind_row(test_case *row, case_tally *tally);

/* Prints the row and the reason. */
void count_failure(case_tally *tally, const test_case *row, const char *variant, const char *why);

/* Anything but a pass is a failure, except for f64 on a device that lacks it. */
void count_outcome(case_tally *tally, const test_case *row, const char *variant,
                   const check_outcome *outcome);

/* Prints the counts, and fails the test if a case failed or there is none. Skips it if none ran. */
void assert_all_passed(const char *what, const case_tally *tally);

#endif

/* Replays the cases that are chosen to reach each kernel path, with two sets of work shapes. */
#include "case_files.h"

static void replay_family(const char *path, case_tally *tally) {
  case_list list = {0};
  read_cases(&list, path);
  check_options options = {.budget = TEST_BUDGET};
  for (test_case *row = list.cases; row < list.cases + list.count; row++) {
    const clops_operator *op = bind_row(row, tally);
    if (!op)
      continue;
    check_outcome outcome = check_case(test_harness(), op, &row->arguments, &options);
    count_outcome(tally, row, "with the device's tuning", &outcome);
    outcome = check_case(test_harness_as_gpu(), op, &row->arguments, &options);
    count_outcome(tally, row, "with a GPU's tuning", &outcome);
  }
  case_list_free(&list);
}

START_TEST(every_path_matches_the_reference) {
  case_tally tally = {0};
  for_each_family("paths", replay_family, &tally);
  assert_all_passed("paths", &tally);
}
END_TEST

SUITE(paths, every_path_matches_the_reference)

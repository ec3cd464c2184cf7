/* Replays the cases that are chosen to reach each kernel path, with two sets of work shapes. */
#include "case_files.h"

static void replay_file(harness *tools, const char *label, const char *path, case_tally *tally) {
  case_list list = {0};
  read_cases(&list, path);
  check_options options = {.budget = TEST_BUDGET};
  for (test_case *row = list.cases; row < list.cases + list.count; row++) {
    const clops_operator *op = bind_row(row, tally);
    if (!op)
      continue;
    check_outcome outcome = check_case(tools, op, &row->arguments, &options);
    count_outcome(tally, row, label, &outcome);
  }
  case_list_free(&list);
}

static void replay_family(const char *path, case_tally *tally) {
  replay_file(test_harness(), "with the device's tuning", path, tally);
}

static void replay_family_as_gpu(const char *path, case_tally *tally) {
  replay_file(test_harness_as_gpu(), "with a GPU's tuning", path, tally);
}

START_TEST(every_path_matches_the_reference) {
  case_tally tally = {0};
  for_each_family("paths", replay_family, &tally);
  assert_all_passed("paths", &tally);
}
END_TEST

START_TEST(likewise_with_the_work_shapes_of_a_gpu) {
  skip_if_builds_are_slow();
  case_tally tally = {0};
  for_each_family("paths", replay_family_as_gpu, &tally);
  assert_all_passed("paths as a GPU", &tally);
}
END_TEST

SUITE(paths, every_path_matches_the_reference, likewise_with_the_work_shapes_of_a_gpu)

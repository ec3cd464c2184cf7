/* Replays the dataset's pages, and a sample of its traces if CLOPS_TEST_TRACES names them. */
#include "case_files.h"

#include <stdlib.h>

enum { CASES_ON_THE_PAGES = 381, SHRUNK_BYTES = 1 << 18, TRACE_CASES_PER_OPERATOR = 3 };

static void replay(const char *what, case_list *list) {
  case_tally tally = {0};
  check_options options = {.budget = {.reads = 1 << 22, .values = 1 << 16}};
  for (test_case *row = list->cases; row < list->cases + list->count; row++) {
    const clops_operator *op = bind_row(row, &tally);
    if (!op)
      continue;
    bool is_shrunk = !is_full_run() && case_arguments_shrink(&row->arguments, op, SHRUNK_BYTES);
    check_outcome outcome = check_case(test_harness(), op, &row->arguments, &options);
    char *shrunk = is_shrunk ? case_arguments_text(&row->arguments) : NULL;
    count_outcome(&tally, row, shrunk ? shrunk : "at true size", &outcome);
    free(shrunk);
  }
  case_list_free(list);
  assert_all_passed(what, &tally);
}

START_TEST(the_pages_match_the_reference) {
  case_list list = {0};
  read_cases(&list, TESTDATA "/dataset-pages");
  case_list_make_distinct(&list);
  ck_assert_uint_eq(list.count, CASES_ON_THE_PAGES);
  replay("dataset pages", &list);
}
END_TEST

START_TEST(a_sample_of_the_traces_matches_the_reference) {
  const char *folder = getenv("CLOPS_TEST_TRACES");
  SKIP_UNLESS(folder && *folder, "CLOPS_TEST_TRACES names no folder of traces");
  case_list list = {0};
  read_cases(&list, folder);
  case_list_make_distinct(&list);
  case_list_sample(&list, TRACE_CASES_PER_OPERATOR);
  replay("traces", &list);
}
END_TEST

/* Each needs up to 13 GB, in buffers of over 4 GB. */
START_TEST(tensors_of_over_2_to_the_31_elements_work) {
  SKIP_UNLESS(is_full_run(), "huge tensors are for CLOPS_TEST_FULL=1");
  clops_device_info device = {.size = sizeof device};
  ASSERT_OK(clops_context_device(test_context(), &device));
  SKIP_UNLESS(device.max_buffer >= (uint64_t)10 << 30, "the device allows no buffer of 10 GiB");
  case_list list = {0};
  read_cases(&list, TESTDATA "/huge");
  replay("huge tensors", &list);
}
END_TEST

SUITE(dataset, the_pages_match_the_reference)
SUITE(traces, a_sample_of_the_traces_matches_the_reference)
SUITE(huge, tensors_of_over_2_to_the_31_elements_work)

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
  case_list list = {0};
  read_cases(&list, getenv("CLOPS_TEST_TRACES"));
  case_list_make_distinct(&list);
  case_list_sample(&list, TRACE_CASES_PER_OPERATOR);
  bool *is_registered = allocate(list.count, sizeof *is_registered);
  for (size_t i = 0; i < list.count; i++) {
    const clops_operator *op = NULL;
    is_registered[i] = !clops_operator_find(list.cases[i].op, &op);
  }
  case_list_keep(&list, is_registered);
  free(is_registered);
  replay("traces", &list);
}
END_TEST

/* Each needs up to 13 GB, in buffers of over 4 GB. */
START_TEST(tensors_of_over_2_to_the_31_elements_work) {
  case_list list = {0};
  read_cases(&list, TESTDATA "/huge");
  replay("huge tensors", &list);
}
END_TEST

static const TTest *given_room(const TTest *test) {
  clops_device_info device = {.size = sizeof device};
  size_t index = 0;
  bool found = !clops_device_find(NULL, &index) && !clops_device_describe(index, &device);
  return is_full_run() && found && device.max_buffer >= (uint64_t)10 << 30 ? test : NULL;
}

static const TTest *given_traces(const TTest *test) {
  const char *folder = getenv("CLOPS_TEST_TRACES");
  return folder && *folder ? test : NULL;
}

SUITE(dataset, the_pages_match_the_reference, given_room(tensors_of_over_2_to_the_31_elements_work),
      given_traces(a_sample_of_the_traces_matches_the_reference))

#include "tuned_replay.h"

clops_context *tuned_context(const char *tuning) {
  clops_context_options options = {.size = sizeof options, .tuning = tuning};
  clops_context *context = NULL;
  ASSERT_OK(clops_context_create(&options, &context));
  return context;
}

void replay_rows(clops_context *context, const char *label, const char *path, size_t first,
                 size_t end) {
  case_list list = {0};
  case_tally tally = {0};
  read_cases(&list, path);
  harness *tools = harness_create(context);
  for (size_t i = first; i < end && i < list.count; i++) {
    test_case *row = &list.cases[i];
    const clops_operator *op = bind_row(row, &tally);
    ck_assert_ptr_nonnull(op);
    check_options options = {.budget = TEST_BUDGET};
    check_outcome outcome = check_case(tools, op, &row->arguments, &options);
    count_outcome(&tally, row, label, &outcome);
  }
  harness_free(tools);
  case_list_free(&list);
  assert_all_passed(label, &tally);
}

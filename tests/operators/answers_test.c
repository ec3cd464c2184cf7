/* Pins the references to PyTorch's answers, and the library to the references and to its strides.
 */
#include "case_files.h"
#include "check/answer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The answers in edge-cases/ carry that much of PyTorch's own rounding, in batch norm. */
#define SLACK_OF_EDGE_CASES 1.5e-4

typedef struct stride_check {
  const cJSON *answer;
  bool fits;
  problem why;
} stride_check;

static void check_strides(const case_call *call, void *user) {
  stride_check *strides = user;
  strides->fits = answer_fits_strides(strides->answer, &call->results, &strides->why);
}

/* Once into guarded slots, and once into the library's own. */
static check_outcome library_agrees(const clops_operator *op, const test_case *row,
                                    const cJSON *answer) {
  check_options options = {.budget = TEST_BUDGET};
  check_outcome outcome = check_case(test_harness(), op, &row->arguments, &options);
  if (cJSON_HasObjectItem(answer, "error")) {
    if (outcome.verdict == VERDICT_REFUSED || outcome.verdict == VERDICT_UNSUPPORTED)
      outcome.verdict = VERDICT_PASS;
    return outcome;
  }
  if (outcome.verdict != VERDICT_PASS)
    return outcome;
  stride_check strides = {.answer = answer};
  options = (check_options){.budget = TEST_BUDGET,
                            .library_allocates = true,
                            .after_call = check_strides,
                            .user = &strides};
  outcome = check_case(test_harness(), op, &row->arguments, &options);
  if (outcome.verdict == VERDICT_PASS && !strides.fits)
    outcome = (check_outcome){.verdict = VERDICT_FAIL, .why = strides.why};
  return outcome;
}

static void check_row(test_case *row, const cJSON *answer, double slack, case_tally *tally) {
  const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(answer, "op"));
  if (!name || strcmp(name, row->op) != 0) {
    count_failure(tally, row, "its answer", "stale: run tools/dev/regenerate_answers.py");
    return;
  }
  const clops_operator *op = bind_row(row, tally);
  problem why;
  if (op && !answer_fits_reference(answer, op, &row->arguments, TEST_BUDGET, slack, &why)) {
    count_failure(tally, row, "the reference", why.text);
  } else if (op) {
    check_outcome outcome = library_agrees(op, row, answer);
    count_outcome(tally, row, "the library", &outcome);
  }
}

static void check_file(const char *path, double slack, case_tally *tally) {
  case_list list = {0};
  read_cases(&list, path);
  text_buffer answers_path = {0};
  text_printf(&answers_path, "%.*s.expected.jsonl", (int)(strlen(path) - strlen(".tsv")), path);
  FILE *answers = fopen(answers_path.data, "r");
  ck_assert_msg(answers, "%s is missing: run tools/dev/regenerate_answers.py", answers_path.data);
  char *line = NULL;
  size_t capacity = 0;
  for (test_case *row = list.cases; row < list.cases + list.count; row++) {
    cJSON *answer = getline(&line, &capacity, answers) > 0 ? answer_parse(line) : NULL;
    check_row(row, answer, slack, tally);
    cJSON_Delete(answer);
  }
  ck_assert_msg(getline(&line, &capacity, answers) < 0, "%s has more answers than there are cases",
                answers_path.data);
  fclose(answers);
  free(line);
  free(answers_path.data);
  case_list_free(&list);
}

static void check_family(const char *path, case_tally *tally) {
  check_file(path, 0, tally);
}

START_TEST(families_give_pytorchs_answers) {
  case_tally tally = {0};
  for_each_family("answers", check_family, &tally);
  assert_all_passed("answers", &tally);
}
END_TEST

START_TEST(edge_cases_give_pytorchs_answers) {
  case_tally tally = {0};
  check_file(TESTDATA "/edge-cases/cases.tsv", SLACK_OF_EDGE_CASES, &tally);
  assert_all_passed("edge cases", &tally);
}
END_TEST

SUITE(answers, families_give_pytorchs_answers)
SUITE(edge_cases, edge_cases_give_pytorchs_answers)

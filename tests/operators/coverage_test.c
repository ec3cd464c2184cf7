/* Fails if an operator is registered without the means to check it. */
#include "case_files.h"

#include <stdio.h>
#include <string.h>

static bool has_case(const case_list *list, const char *name) {
  for (size_t i = 0; i < list->count; i++)
    if (strcmp(list->cases[i].op, name) == 0)
      return true;
  return false;
}

START_TEST(every_operator_has_a_reference_and_answers) {
  case_list answers = {0};
  read_every_family(&answers, "answers");
  case_tally tally = {0};
  const clops_operator *op = NULL;
  for (size_t i = 0; (op = clops_operator_at(i)); i++) {
    const char *name = clops_operator_name(op);
    const char *lack = !reference_find(name)       ? "reference in tools/harness/reference/ops"
                       : !has_case(&answers, name) ? "case in testdata/answers"
                                                   : NULL;
    if (lack)
      printf("%s has no %s\n", name, lack);
    tally.failed += lack != NULL;
    tally.passed += lack == NULL;
  }
  case_list_free(&answers);
  assert_all_passed("operators", &tally);
}
END_TEST

SUITE(coverage, every_operator_has_a_reference_and_answers)

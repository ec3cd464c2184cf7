/*
 * Holds a file of answers against the host references, as the `answers` suite does. For each case
 * it prints the line, the operator, and what does not fit, which is nothing if all does.
 */
#include "check/answer.h"

#include <stdio.h>
#include <stdlib.h>

static void judge(test_case *row, const cJSON *answer) {
  const sample_budget whole = {.reads = 1 << 25, .values = 1 << 20};
  const clops_operator *op = NULL;
  problem why = {"there is no such operator, or no answer"};
  bool fits = answer && clops_operator_find(row->op, &op) == CLOPS_OK &&
              case_arguments_bind(&row->arguments, op, &why) &&
              answer_fits_reference(answer, op, &row->arguments, whole, 0, &why);
  printf("%zu\t%s\t%s\n", row->line, row->op, fits ? "" : why.text);
}

int main(int argc, char **argv) {
  case_list list = {0};
  problem why = {"usage: clops_judge_answers CASES ANSWERS"};
  FILE *answers = NULL;
  if (argc == 3 && case_list_read(&list, argv[1], &why)) {
    answers = fopen(argv[2], "r");
    problem_set(&why, "cannot read %s", argv[2]);
  }
  char *line = NULL;
  size_t capacity = 0;
  for (size_t i = 0; answers && i < list.count; i++) {
    cJSON *answer = getline(&line, &capacity, answers) > 0 ? answer_parse(line) : NULL;
    judge(&list.cases[i], answer);
    cJSON_Delete(answer);
  }
  free(line);
  case_list_free(&list);
  if (!answers) {
    fprintf(stderr, "%s\n", why.text);
    return 2;
  }
  (void)fclose(answers);
  return 0;
}

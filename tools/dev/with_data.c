/* Prints each case of a file with the contents that the checks give its tensors, as `data=`. */
#include "reference/call.h"

#include <stdio.h>
#include <stdlib.h>

static void write_down(const host_tensor *from, case_tensor *to) {
  if (to->has_data || from->dtype == CLOPS_NO_DTYPE)
    return;
  to->has_data = true;
  to->data_count = (size_t)from->storage_count;
  to->data = allocate(to->data_count, sizeof *to->data);
  for (int64_t place = 0; place < from->storage_count; place++) {
    number value = number_in_storage(from, place);
    to->data[place] = (case_number){value.is_integer, value.integer, value.real, value.imaginary};
  }
}

static bool print_with_data(test_case *row, problem *why) {
  const clops_operator *op = NULL;
  if (clops_operator_find(row->op, &op))
    return problem_set(why, "%s", clops_last_error());
  if (!reference_find(row->op))
    return problem_set(why, "%s has no host reference", row->op);
  if (!case_arguments_bind(&row->arguments, op, why))
    return false;
  reference_call planned;
  reference_call_create(&planned, op, &row->arguments);
  (void)reference_call_plan(&planned); /* A refused case has contents too. */
  const host_tensor *next = planned.tensors;
  for (size_t i = 0; i < row->arguments.count; i++)
    for (size_t j = 0; j < row->arguments.values[i].tensor_count; j++)
      write_down(next++, &row->arguments.values[i].tensors[j]);
  char *text = case_arguments_text(&row->arguments);
  printf("%s\t%s\n", row->op, text);
  free(text);
  reference_call_free(&planned);
  return true;
}

int main(int argc, char **argv) {
  case_list list = {0};
  problem why = {"usage: clops_with_data FILE"};
  bool is_well = argc == 2 && case_list_read(&list, argv[1], &why);
  for (size_t i = 0; is_well && i < list.count; i++)
    if (!print_with_data(&list.cases[i], &why))
      is_well = problem_set(&why, "%s:%zu: %s", list.cases[i].file, list.cases[i].line, why.text);
  if (!is_well)
    fprintf(stderr, "%s\n", why.text);
  case_list_free(&list);
  return is_well ? 0 : 2;
}

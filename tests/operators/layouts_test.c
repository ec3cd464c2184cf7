/* Replays every operator's largest cases from answers/ with seeded random layouts. */
#include "case_files.h"
#include "check/layouts.h"

#include <stdlib.h>
#include <string.h>

static bool reference_accepts(const clops_operator *op, const case_arguments *bound) {
  reference_call call;
  reference_call_create(&call, op, bound);
  bool accepts = reference_call_plan(&call) && reference_call_run(&call, TEST_BUDGET);
  reference_call_free(&call);
  return accepts;
}

static int64_t element_count(const case_arguments *bound) {
  int64_t count = 0;
  for (size_t i = 0; i < bound->count; i++)
    for (size_t j = 0; j < bound->values[i].tensor_count; j++)
      count += clops_tensor_count(&bound->values[i].tensors[j].layout);
  return count;
}

static void move_data(case_tensor *tensor, const clops_tensor *from) {
  const clops_tensor *to = &tensor->layout;
  size_t count = case_storage_bytes(to) / clops_dtype_size(to->dtype);
  case_number *data = allocate(count, sizeof *data);
  for (int64_t position = 0; position < clops_tensor_count(to); position++)
    data[storage_place(to, position)] = tensor->data[storage_place(from, position)];
  free(tensor->data);
  tensor->data = data;
  tensor->data_count = count;
}

/* Only seeded floats are broadcast: other contents may have to differ from element to element. */
static void randomize_arguments(case_arguments *bound, const clops_operator *op, uint32_t seed) {
  const clops_parameter *result = clops_operator_result(op, 0);
  bool is_view = result && result->flags & CLOPS_PARAMETER_VIEW;
  for (size_t i = 0; i < bound->count; i++) {
    uint32_t flags = clops_operator_argument(op, i)->flags;
    bool is_written = flags & (CLOPS_PARAMETER_WRITTEN | CLOPS_PARAMETER_IN_PLACE);
    for (size_t j = 0; j < bound->values[i].tensor_count; j++) {
      case_tensor *tensor = &bound->values[i].tensors[j];
      clops_tensor before = tensor->layout;
      if (before.dtype == CLOPS_NO_DTYPE)
        continue;
      seed = scramble(seed + 1);
      randomize_layout(&tensor->layout, seed,
                       !is_view && !is_written && !tensor->has_data && holds_floats(before.dtype));
      if (tensor->has_data)
        move_data(tensor, &before);
    }
  }
}

static void replay_randomized(test_case *row, const clops_operator *op, case_tally *tally) {
  uint32_t seed = 0;
  for (const char *letter = row->args; *letter; letter++)
    seed = scramble(seed + (unsigned char)*letter);
  randomize_arguments(&row->arguments, op, seed);
  check_options options = {.budget = TEST_BUDGET, .layout_seed = seed | 1};
  check_outcome outcome = check_case(test_harness(), op, &row->arguments, &options);
  /* Some views exist for some strides only. */
  if (outcome.verdict == VERDICT_REFUSED && !reference_accepts(op, &row->arguments))
    outcome.verdict = VERDICT_PASS;
  char *variant = case_arguments_text(&row->arguments);
  count_outcome(tally, row, variant, &outcome);
  free(variant);
}

static size_t count_larger(const case_list *list, const int64_t *sizes, size_t row) {
  size_t larger = 0;
  for (size_t other = 0; other < list->count; other++)
    larger += strcmp(list->cases[other].op, list->cases[row].op) == 0 &&
              (sizes[other] > sizes[row] || (sizes[other] == sizes[row] && other < row));
  return larger;
}

static void replay_family(const char *path, case_tally *tally) {
  /* Each layout may cost a program. */
  size_t per_operator = is_full_run() ? SIZE_MAX : spares_builds() ? 1 : 2;
  case_list list = {0};
  read_cases(&list, path);
  int64_t *sizes = allocate(list.count, sizeof *sizes); /* -1 for a case that is refused. */
  for (size_t i = 0; i < list.count; i++) {
    const clops_operator *op = bind_row(&list.cases[i], tally);
    const case_arguments *bound = &list.cases[i].arguments;
    sizes[i] = op && reference_accepts(op, bound) ? element_count(bound) : -1;
  }
  for (size_t i = 0; i < list.count; i++) {
    const clops_operator *op = NULL;
    if (sizes[i] >= 0 && count_larger(&list, sizes, i) < per_operator &&
        !clops_operator_find(list.cases[i].op, &op))
      replay_randomized(&list.cases[i], op, tally);
  }
  free(sizes);
  case_list_free(&list);
}

START_TEST(random_layouts_match_the_reference) {
  case_tally tally = {0};
  for_each_family("answers", replay_family, &tally);
  assert_all_passed("layouts", &tally);
}
END_TEST

SUITE(layouts, random_layouts_match_the_reference)

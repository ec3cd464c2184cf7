/* Shrinking: the case gets small enough, stays valid, and keeps its layouts. */
#include "cases/case.h"
#include "testing.h"

#include <stdlib.h>
#include <string.h>

typedef struct example {
  const char *op;
  uint64_t max_bytes;
  const char *before, *after; /* No `after`: it must not change. */
} example;

static const example examples[] = {
    /* The batch goes first, and no further than needed; a size that equals it stays. */
    {"aten.mul.Tensor", 1 << 20, "((T([64, 64, 14, 14], f16), T([64, 1, 1], f16)), {})",
     "((T([16, 64, 14, 14], f16), T([64, 1, 1], f16)), {})"},
    /* Odd stays odd, and other sizes keep their remainder. */
    {"aten.mul.Tensor", 20000, "((T([33, 3, 83, 83], f16), 2), {})",
     "((T([3, 3, 19, 19], f16), 2), {})"},
    /* Channels last, and a zero stride. */
    {"aten.mul.Tensor", 20000,
     "((T([8, 64, 7, 7], f16, stride=(3136, 1, 448, 64)), T([8, 64, 7, 7], f16, stride=(64, 1, 0, "
     "0))), {})",
     "((T([2, 32, 7, 7], f16, stride=(1568, 1, 224, 32)), T([2, 32, 7, 7], f16, stride=(32, 1, 0, "
     "0))), {})"},
    /* A slice keeps its gap and its misalignment. */
    {"aten.mul.Tensor", 600, "((T([2, 256], f16, stride=(1027, 1), offset=259), 2), {})",
     "((T([2, 32], f16, stride=(131, 1), offset=19), 2), {})"},
    /* An innermost batch keeps its alignment. */
    {"aten.mul.Tensor", 1, "((T([256, 5], f16, stride=(1, 256)), 2), {})",
     "((T([8, 5], f16, stride=(1, 8)), 2), {})"},
    /* What fits, has data, or is refused anyway stays. */
    {"aten.mul.Tensor", 256, "((T([64], f16), 2), {})", NULL},
    {"aten.mul.Tensor", 256, "((T([64, 64], f16), T([], f16, data=[1])), {})", NULL},
    {"aten.mul.Tensor", 256, "((T([64, 64], f16), T([32], f16)), {})", NULL},
    /* Tied sizes follow. */
    {"aten._unsafe_view.default", 1 << 19, "((T([4, 128, 12, 64], f16), [512, 768]), {})",
     "((T([2, 128, 12, 64], f16), [256, 768]), {})"},
    {"aten.avg_pool2d_backward.default", 20000,
     "((T([16, 2, 83, 83], f16), T([16, 2, 167, 167], f16), [3, 3], [2, 2], [0, 0], False, False, "
     "None), {})",
     "((T([2, 2, 11, 19], f16), T([2, 2, 23, 39], f16), [3, 3], [2, 2], [0, 0], False, False, "
     "None), {})"}};

static const clops_operator *bind_to(const char *name, case_arguments *arguments) {
  const clops_operator *op;
  problem why;
  ck_assert_int_eq(clops_operator_find(name, &op), CLOPS_OK);
  ck_assert_msg(case_arguments_bind(arguments, op, &why), "%s", why.text);
  return op;
}

START_TEST(examples_shrink_as_documented) {
  for (size_t i = 0; i < COUNT_OF(examples); i++) {
    const example *given = &examples[i];
    case_arguments arguments;
    problem why;
    ck_assert_msg(case_arguments_parse(given->before, &arguments, &why), "%s", why.text);
    const clops_operator *op = bind_to(given->op, &arguments);
    ck_assert(case_arguments_shrink(&arguments, op, given->max_bytes) == (given->after != NULL));
    char *text = case_arguments_text(&arguments);
    ck_assert_str_eq(text, given->after ? given->after : given->before);
    free(text);
    case_arguments_free(&arguments);
  }
}
END_TEST

static bool same_kind_of_layout(const clops_tensor *before, const clops_tensor *after) {
  for (int32_t a = 0; a < before->rank; a++) {
    if ((before->shape[a] == 1) != (after->shape[a] == 1) ||
        (before->stride[a] == 0) != (after->stride[a] == 0))
      return false;
    for (int32_t b = 0; b < before->rank; b++)
      if (before->shape[a] > 1 && before->shape[b] > 1 &&
          (before->stride[a] < before->stride[b]) != (after->stride[a] < after->stride[b]))
        return false;
  }
  return true;
}

START_TEST(every_case_of_the_pages_fits_and_keeps_its_layouts) {
  const uint64_t max_bytes = 100000;
  case_list list = {0};
  problem why;
  ck_assert_msg(case_list_read(&list, TESTDATA "/dataset-pages", &why), "%s", why.text);
  for (size_t i = 0; i < list.count; i++) {
    test_case *row = &list.cases[i];
    const clops_operator *op = bind_to(row->op, &row->arguments);
    case_arguments small;
    case_arguments_copy(&row->arguments, &small);
    case_arguments_shrink(&small, op, max_bytes);
    ck_assert_msg(case_arguments_bytes(&small, op) <= max_bytes, "%s %s", row->op, row->args);
    for (size_t v = 0; v < small.count; v++)
      for (size_t t = 0; t < small.values[v].tensor_count; t++)
        ck_assert_msg(same_kind_of_layout(&row->arguments.values[v].tensors[t].layout,
                                          &small.values[v].tensors[t].layout),
                      "%s %s", row->op, row->args);
    case_arguments_free(&small);
  }
  case_list_free(&list);
}
END_TEST

SUITE(shrink, examples_shrink_as_documented, every_case_of_the_pages_fits_and_keeps_its_layouts)

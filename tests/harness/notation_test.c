/* The notation of a case's arguments: reading it, writing it, and binding it to an operator. */
#include "cases/case.h"
#include "testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static case_arguments parse(const char *text) {
  case_arguments arguments;
  problem why;
  ck_assert_msg(case_arguments_parse(text, &arguments, &why), "%s: %s", text, why.text);
  return arguments;
}

static void expect_text(case_arguments *arguments, const char *expected) {
  char *text = case_arguments_text(arguments);
  ck_assert_str_eq(text, expected);
  free(text);
  case_arguments_free(arguments);
}

START_TEST(values_keep_their_kinds_and_bits) {
  case_arguments arguments =
      parse("((9007199254740993, -9223372036854775808, 2.0, 1e-05, -inf, True, torch.bool, "
            "T([2, 3], bf16, offset=5)), {'mode': torch.sparse_coo})");
  const case_value *values = arguments.values;
  ck_assert_uint_eq(arguments.count, 9);
  ck_assert_int_eq(values[0].value.as.integer, 9007199254740993);
  ck_assert_int_eq(values[1].value.as.integer, INT64_MIN);
  ck_assert(values[2].value.kind == CLOPS_KIND_FLOAT && values[2].value.as.real == 2);
  ck_assert(values[3].value.as.real == 1e-05);
  ck_assert(values[4].value.as.real == -INFINITY);
  ck_assert(values[5].value.kind == CLOPS_KIND_BOOL && values[5].value.as.integer == 1);
  ck_assert_int_eq(values[6].value.as.dtype, CLOPS_B8);
  const clops_tensor *layout = &values[7].tensors->layout;
  ck_assert(layout->dtype == CLOPS_BF16 && layout->rank == 2 && layout->offset == 5);
  ck_assert(layout->stride[0] == 3 && layout->stride[1] == 1);
  ck_assert_uint_eq(case_storage_bytes(layout), 22);
  ck_assert_str_eq(values[8].keyword, "mode");
  ck_assert_str_eq(values[8].value.as.string, "sparse_coo");
  case_arguments_free(&arguments);
}
END_TEST

/* Text, and how it is written back if that differs. */
static const char *const spellings[][2] = {
    {"((), {})"},
    {"((T([], f32),), {'dtype': f16, 'layout': torch.strided, 'pin_memory': None})"},
    {"(([None, T([4], i64, stride=(0,))], [], [True, False], [2.0, 0.1]), {})"},
    {"((T([2], i64, offset=1, data=[0, 9007199254740993, -3]), 0.8980265101338745), {})"},
    {"((T([2], c64, data=[[1.0, -2.0], nan]), -0.0, 1e+300, torch.channels_last), {})"},
    {"((T([2,3],torch.half,[1,2]),(1,2.5),),{\"a\":\"it's\",})",
     "((T([2, 3], f16, stride=(1, 2)), [1.0, 2.5]), {'a': 'it\\'s'})"},
    {" ( (T((2,), f32, None), .5, 5., +1E2, float('-inf'), torch.device('cpu')) , { } ) ",
     "((T([2], f32), 0.5, 5.0, 100.0, -inf, 'cpu'), {})"}};

START_TEST(a_copy_is_written_back) {
  for (size_t i = 0; i < COUNT_OF(spellings); i++) {
    case_arguments arguments = parse(spellings[i][0]), copy;
    case_arguments_copy(&arguments, &copy);
    case_arguments_free(&arguments);
    expect_text(&copy, spellings[i][spellings[i][1] != NULL]);
  }
}
END_TEST

static const char *const mistakes[][2] = {
    {"", "column 1: expected `((arguments), {keywords})`"},
    {"((1, 2), {}", "column 12: expected `)`, but the arguments end here"},
    {"((1,), {}) x", "column 12: expected the end"},
    {"((1 2), {})", "column 5: expected `)`, found `2), {})`"},
    {"((cuda,), {})", "column 3: expected a tensor, number"},
    {"((1.2.3,), {})", "column 3: expected a number"},
    {"((9223372036854775808,), {})", "column 3: this integer does not fit"},
    {"(('open,), {})", "column 3: this string has no closing quote"},
    {"(([[[[1]]]],), {})", "column 4: expected a number"},
    {"(([T([1], f16), 2],), {})", "column 17: expected a tensor or None"},
    {"((T([2], f17),), {})", "column 10: expected a dtype"},
    {"((T([-2], f16),), {})", "column 6: expected an integer from 0"},
    {"((T([1,1,1,1,1,1,1,1,1], f16),), {})", "column 22: a tensor has at most 8 dimensions"},
    {"((T([2, 2], f16, stride=(1,)),), {})", "column 25: 1 strides for 2 dimensions"},
    {"((T([2], f16, offset=1, offset=1),), {})", "column 25: expected `stride=`"},
    {"((T([2], f16, offset=1, data=[1, 2]),), {})", "reaches 3 elements, but its data has 2"},
    {"((T([4294967296, 4294967296], f16, stride=(0, 0)),), {})", "does not fit in 64 bits"},
    {"((T([3], f16, stride=(9223372036854775807,)),), {})", "does not fit in 64 bits"}};

START_TEST(a_mistake_is_located) {
  for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
    case_arguments arguments;
    problem why;
    ck_assert_msg(!case_arguments_parse(mistakes[i][0], &arguments, &why), "%s", mistakes[i][0]);
    ck_assert_msg(strstr(why.text, mistakes[i][1]), "%s", why.text);
  }
}
END_TEST

START_TEST(too_many_arguments_are_refused) {
  text_buffer text = {0};
  text_printf(&text, "((");
  for (int i = 0; i < 65; i++)
    text_printf(&text, "'a', ");
  text_printf(&text, "), {})");
  case_arguments arguments;
  problem why;
  ck_assert(!case_arguments_parse(text.data, &arguments, &why));
  ck_assert_ptr_nonnull(strstr(why.text, "at most 64 arguments"));
  free(text.data);
}
END_TEST

static const clops_operator *pooling(void) {
  const clops_operator *op;
  ck_assert_int_eq(clops_operator_find("aten.avg_pool2d.default", &op), CLOPS_OK);
  return op;
}

START_TEST(binding_orders_converts_and_completes) {
  case_arguments arguments = parse("((T([1, 4, 4], f16), 2), {'ceil_mode': True, 'stride': []})");
  problem why;
  ck_assert_msg(case_arguments_bind(&arguments, pooling(), &why), "%s", why.text);
  ck_assert_uint_eq(arguments.count, 7);
  ck_assert_int_eq(case_argument(&arguments, "count_include_pad")->value.as.integer, 1);
  ck_assert_ptr_null(case_argument(&arguments, "dilation"));
  expect_text(&arguments, "((T([1, 4, 4], f16), [2]), {'stride': [], 'ceil_mode': True})");
}
END_TEST

static const char *const misfits[][2] = {
    {"((T([1, 4, 4], f16),), {})", "needs the argument 'kernel_size'"},
    {"((T([1, 4, 4], f16), 2), {'kernel_size': 2})", "is given 'kernel_size' twice"},
    {"((T([1, 4, 4], f16), 2), {'size': 2})", "has no argument named 'size'"},
    {"((1, 2, 3, 4, 5, 6, 7, 8), {})", "takes at most 7 arguments"}};

START_TEST(binding_names_what_is_wrong) {
  for (size_t i = 0; i < COUNT_OF(misfits); i++) {
    case_arguments arguments = parse(misfits[i][0]);
    problem why;
    ck_assert(!case_arguments_bind(&arguments, pooling(), &why));
    ck_assert_msg(strstr(why.text, misfits[i][1]), "%s", why.text);
    expect_text(&arguments, misfits[i][0]);
  }
}
END_TEST

SUITE(notation, values_keep_their_kinds_and_bits, a_copy_is_written_back, a_mistake_is_located,
      too_many_arguments_are_refused, binding_orders_converts_and_completes,
      binding_names_what_is_wrong)

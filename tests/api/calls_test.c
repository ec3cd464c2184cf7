/* The rules that all operators share, typed and by name: slots, shape queries and refusals. */
#include "fixtures.h"

static clops_tensor middle_column_mask(void) {
  clops_tensor mask;
  ASSERT_OK(clops_tensor_create(test_context(), CLOPS_B8, CLOPS_INTS(3), &mask));
  ASSERT_OK(clops_tensor_upload(&mask, (uint8_t[]){0, 1, 0}, 3));
  return mask;
}

START_TEST(each_operator_is_found_by_its_name_and_lists_distinct_arguments) {
  size_t count = 0;
  for (const clops_operator *op; (op = clops_operator_at(count)); count++) {
    ck_assert_ptr_eq(operator_named(clops_operator_name(op)), op);
    ck_assert_uint_ne(clops_operator_dtypes(op), 0);
    uint32_t first = clops_operator_argument(op, 0)->flags;
    ck_assert_msg(clops_operator_result(op, 0) ? !(first & CLOPS_PARAMETER_IN_PLACE)
                                               : first & CLOPS_PARAMETER_WRITTEN,
                  "%s", clops_operator_name(op));
    const clops_parameter *argument;
    for (size_t i = 0; (argument = clops_operator_argument(op, i)); i++)
      for (size_t earlier = 0; earlier < i; earlier++)
        ck_assert_str_ne(argument->name, clops_operator_argument(op, earlier)->name);
  }
  ck_assert_uint_gt(count, 0);
  ASSERT_FAILS(clops_operator_find("aten.mul", &(const clops_operator *){NULL}),
               CLOPS_ERROR_UNSUPPORTED, "aten.mul");
}
END_TEST

START_TEST(typed_and_by_name_calls_agree) {
  clops_tensor matrix = counting_tensor(test_context(), CLOPS_INTS(2, 3)), transposed;
  clops_tensor typed = {0}, by_name = {0};
  ASSERT_OK(clops_view_transpose(&matrix, 0, 1, &transposed));
  ASSERT_OK(clops_mul_scalar(test_context(), &transposed, clops_float(0.5), &typed));

  clops_value arguments[] = {clops_tensor_value(&transposed), clops_float(0.5)};
  clops_results results = {&by_name, 1, 0};
  ASSERT_OK(clops_call(test_context(), operator_named("aten.mul.Scalar"), arguments, 2, &results));
  ck_assert_uint_eq(results.count, 1);

  clops_tensor *both[] = {&typed, &by_name};
  for (size_t i = 0; i < COUNT_OF(both); i++) {
    ASSERT_LAYOUT(both[i], "f32[3, 2] strides [1, 3] offset 0");
    ASSERT_HOLDS(both[i], 0, 1.5F, 0.5F, 2, 1, 2.5F);
    clops_tensor_release(both[i]);
  }
  clops_tensor_release(&matrix);
}
END_TEST

START_TEST(by_name_calls_check_their_arguments) {
  const clops_operator *op = operator_named("aten.mul.Scalar");
  clops_tensor self = bare_tensor(CLOPS_F32, CLOPS_INTS(2)), out = {0};
  clops_value arguments[] = {clops_tensor_value(&self), clops_int(2), clops_int(3)};
  clops_results results = {&out, 1, 0}, too_few = {NULL, 0, 0};
  ASSERT_REFUSED(clops_call(NULL, op, arguments, 3, &results), "at most 2");
  ASSERT_REFUSED(clops_call(NULL, op, arguments, 1, &results), "aten.mul.Scalar: other is missing");
  ASSERT_REFUSED(clops_call(NULL, op, arguments + 1, 2, &results), "self is an integer");
  ASSERT_REFUSED(clops_call(NULL, NULL, arguments, 2, &results), "op");
  ASSERT_REFUSED(clops_call(NULL, op, arguments, 2, &too_few), "slots");
  ck_assert_uint_eq(too_few.count, 1);
  arguments[1].kind = (clops_kind)99;
  ASSERT_REFUSED(clops_call(NULL, op, arguments, 2, &results), "unknown kind 99");
  ck_assert_int_eq(out.dtype, CLOPS_NO_DTYPE);
}
END_TEST

/* Every operator, first with a broken tensor for each argument and then with no arguments. */
START_TEST(no_operator_trusts_its_arguments) {
  enum { MOST = 32 };
  clops_tensor broken = {.dtype = CLOPS_F32, .rank = CLOPS_MAX_RANK + 1}, slots[MOST] = {0};
  const clops_operator *op;
  for (size_t i = 0; (op = clops_operator_at(i)); i++) {
    clops_value arguments[MOST];
    size_t count = 0;
    for (; clops_operator_argument(op, count); count++)
      arguments[count] = clops_tensor_value(&broken);
    clops_results results = {slots, MOST, 0};
    ASSERT_REFUSED(clops_call(NULL, op, arguments, count, &results), clops_operator_name(op));
    ASSERT_REFUSED(clops_call(NULL, op, NULL, 0, &results), "is missing");
  }
}
END_TEST

START_TEST(a_call_without_a_context_gives_the_layout) {
  clops_tensor images, scale = bare_tensor(CLOPS_F32, CLOPS_INTS(3, 1, 1)), out = {0};
  ASSERT_OK(clops_tensor_create_strided(NULL, CLOPS_F16, CLOPS_INTS(1LL << 32, 3, 4, 5),
                                        CLOPS_INTS(60, 1, 15, 3), &images));
  ASSERT_OK(clops_mul(NULL, &images, &scale, &out));
  ASSERT_LAYOUT(&out, "f32[4294967296, 3, 4, 5] strides [60, 1, 15, 3] offset 0");
  ck_assert_ptr_null(out.buffer);
  ASSERT_REFUSED(clops_mul(test_context(), &images, &scale, &(clops_tensor){0}), "no buffer");
}
END_TEST

START_TEST(a_filled_slot_is_written_through_its_strides) {
  clops_tensor numbers = counting_tensor(test_context(), CLOPS_INTS(3));
  clops_tensor matrix = counting_tensor(test_context(), CLOPS_INTS(3, 2)), column;
  ASSERT_OK(clops_view_select(&matrix, 1, 1, &column));
  ASSERT_OK(clops_mul_scalar(test_context(), &numbers, clops_int(-10), &column));
  ASSERT_LAYOUT(&column, "f32[3] strides [2] offset 1");
  ASSERT_HOLDS(&matrix, 0, 0, 2, -10, 4, -20);
  clops_tensor_release(&numbers);
  clops_tensor_release(&matrix);
}
END_TEST

START_TEST(a_refused_call_changes_nothing) {
  clops_context *context = test_context(), *other = open_context((clops_context_options){0});
  clops_tensor three = counting_tensor(context, CLOPS_INTS(3));
  clops_tensor two = counting_tensor(context, CLOPS_INTS(2)), as_integers = two, empty = {0};
  clops_tensor foreign = counting_tensor(other, CLOPS_INTS(3)), too_long = two;
  as_integers.dtype = CLOPS_I32;
  too_long.shape[0] = 3;
  clops_statistics before = statistics_of(context);

  ASSERT_REFUSED(clops_mul(context, &three, &two, &empty), "[3]");
  ASSERT_REFUSED(clops_mul(context, &three, &foreign, &empty), "other has a buffer of another");
  ASSERT_REFUSED(clops_mul(context, NULL, &three, &empty), "self");
  ASSERT_REFUSED(clops_mul(context, &three, &three, NULL), "must be a slot");
  ASSERT_REFUSED(clops_mul(context, &three, &three, &two), "out has shape [2]");
  ASSERT_REFUSED(clops_mul(context, &three, &three, &too_long), "reaches byte 12");
  ASSERT_REFUSED(clops_mul(context, &two, &two, &as_integers), "i32");
  ASSERT_REFUSED(clops_masked_fill_(context, &two, &two, clops_int(7)), "mask is f32");

  ck_assert_int_eq(empty.dtype, CLOPS_NO_DTYPE);
  ck_assert_uint_eq(statistics_of(context).launches, before.launches);
  ck_assert_uint_eq(statistics_of(context).bytes_in_use, before.bytes_in_use);
  ASSERT_LAYOUT(&two, "f32[2] strides [1] offset 0");
  ASSERT_HOLDS(&two, 0, 1);
  clops_tensor_release(&three);
  clops_tensor_release(&two);
  clops_tensor_release(&foreign);
  clops_context_release(other);
}
END_TEST

START_TEST(an_in_place_call_returns_self_if_given_a_slot) {
  const clops_operator *op = operator_named("aten.masked_fill_.Scalar");
  clops_tensor self = counting_tensor(test_context(), CLOPS_INTS(2, 3));
  clops_tensor mask = middle_column_mask(), returned = {0};
  clops_value arguments[] = {clops_tensor_value(&self), clops_tensor_value(&mask), clops_int(7)};
  ASSERT_OK(clops_call(test_context(), op, arguments, 3, NULL));
  ASSERT_HOLDS(&self, 0, 7, 2, 3, 7, 5);

  arguments[2] = clops_int(8);
  ASSERT_OK(clops_call(test_context(), op, arguments, 3, &(clops_results){&returned, 1, 0}));
  ck_assert_ptr_eq(returned.buffer, self.buffer);
  clops_tensor_release(&self);
  ASSERT_HOLDS(&returned, 0, 8, 2, 3, 8, 5);
  clops_tensor_release(&returned);
  clops_tensor_release(&mask);
}
END_TEST

START_TEST(a_view_result_holds_a_reference) {
  clops_context *context = open_context((clops_context_options){0});
  clops_tensor base = counting_tensor(context, CLOPS_INTS(4)), view = {0};
  ASSERT_OK(clops_unsafe_view(context, &base, CLOPS_INTS(2, -1), &view));
  ck_assert_ptr_eq(view.buffer, base.buffer);
  ASSERT_REFUSED(clops_unsafe_view(context, &base, CLOPS_INTS(2, 2), &view), "empty slot");
  clops_tensor_release(&base);
  ck_assert_uint_gt(statistics_of(context).bytes_in_use, 0);
  clops_tensor_release(&view);
  ck_assert_uint_eq(statistics_of(context).bytes_in_use, 0);
  ck_assert_uint_eq(statistics_of(context).launches, 0);
  clops_context_release(context);
}
END_TEST

SUITE(calls, each_operator_is_found_by_its_name_and_lists_distinct_arguments,
      typed_and_by_name_calls_agree, by_name_calls_check_their_arguments,
      no_operator_trusts_its_arguments, a_call_without_a_context_gives_the_layout,
      a_filled_slot_is_written_through_its_strides, a_refused_call_changes_nothing,
      an_in_place_call_returns_self_if_given_a_slot, a_view_result_holds_a_reference)

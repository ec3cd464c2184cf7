/* Null pointers, given to every public function. refusals_test.c has more for the operators. */
#include "fixtures.h"

/* Only operators get a context: for other functions it may be all that they need. */
#define TYPED_OPERATOR(call) expect_refusal(call, #call)
#define RETURNS_STATUS(call) (given ? (void)0 : expect_refusal(call, #call))
#define CANNOT_FAIL(call) (given ? (void)0 : (void)(call))

static size_t refusals;

static void expect_refusal(clops_status status, const char *call) {
  ck_assert_msg(status == CLOPS_ERROR_ARGUMENT, "%s gave %s", call, clops_status_name(status));
  refusals++;
}

/* NOLINTNEXTLINE(readability-function-size): the build writes the calls from the headers. */
static void call_everything_with_zeros(clops_context *given){
#include "zeroed_calls.inc"
}

START_TEST(every_function_survives_zeroed_arguments) {
  size_t typed = 0;
  for (size_t i = 0; clops_operator_at(i); i++)
    typed += clops_operator_function(clops_operator_at(i)) != NULL;
  clops_context *context = open_context((clops_context_options){0});
  call_everything_with_zeros(context);
  ck_assert_uint_ge(refusals, typed);
  ck_assert_uint_eq(statistics_of(context).launches, 0);
  clops_context_release(context);
  call_everything_with_zeros(NULL);
}
END_TEST

#define ASSERT_NULL_REFUSED(call) ASSERT_REFUSED(call, "NULL")

START_TEST(each_pointer_of_the_runtime_is_checked) {
  clops_context *context = test_context(), *other = NULL;
  clops_buffer *buffer = NULL, *wrapped = NULL;
  clops_dtype dtype = CLOPS_F32;
  char byte = 0;
  ASSERT_OK(clops_buffer_create(context, 1, &buffer));
  ASSERT_NULL_REFUSED(clops_buffer_create(NULL, 1, &wrapped));
  ASSERT_NULL_REFUSED(clops_buffer_create(context, 1, NULL));
  ASSERT_NULL_REFUSED(clops_buffer_write(NULL, 0, &byte, 1));
  ASSERT_NULL_REFUSED(clops_buffer_write(buffer, 0, NULL, 1));
  ASSERT_NULL_REFUSED(clops_buffer_read(NULL, 0, &byte, 1));
  ASSERT_NULL_REFUSED(clops_buffer_read(buffer, 0, NULL, 1));
  ASSERT_REFUSED(clops_buffer_write(buffer, SIZE_MAX, &byte, 2), "do not fit");
  ASSERT_REFUSED(clops_buffer_read(buffer, 1, &byte, SIZE_MAX), "do not fit");
  ASSERT_NULL_REFUSED(clops_buffer_wrap(NULL, clops_buffer_memory(buffer), &wrapped));
  ASSERT_NULL_REFUSED(clops_buffer_wrap(context, NULL, &wrapped));
  ASSERT_NULL_REFUSED(clops_buffer_wrap(context, clops_buffer_memory(buffer), NULL));
  ASSERT_NULL_REFUSED(clops_context_adopt(NULL, NULL, &other));
  ASSERT_NULL_REFUSED(clops_context_adopt(clops_context_queue(context), NULL, NULL));
  ASSERT_NULL_REFUSED(clops_context_device(context, NULL));
  ASSERT_NULL_REFUSED(clops_context_statistics(context, NULL));
  ASSERT_NULL_REFUSED(clops_tunable_describe(context, 0, NULL));
  ASSERT_NULL_REFUSED(clops_tunable_set(context, NULL, 64));
  ASSERT_NULL_REFUSED(clops_dtype_find(NULL, &dtype));
  ASSERT_NULL_REFUSED(clops_dtype_find("f32", NULL));
  clops_buffer_release(buffer);
}
END_TEST

START_TEST(each_pointer_of_tensors_and_calls_is_checked) {
  clops_context *context = test_context();
  const clops_operator *neg = operator_named("aten.neg.default");
  clops_tensor row = counting_tensor(context, CLOPS_INTS(2)), out = {0};
  clops_ints two = CLOPS_INTS(2), no_data = {NULL, 1};
  clops_value argument = clops_tensor_value(&row);
  ASSERT_NULL_REFUSED(clops_tensor_create(context, CLOPS_F32, two, NULL));
  ASSERT_NULL_REFUSED(clops_tensor_create_strided(context, CLOPS_F32, two, two, NULL));
  ASSERT_REFUSED(clops_tensor_create(context, CLOPS_F32, no_data, &out), "without data");
  ASSERT_REFUSED(clops_tensor_create_strided(context, CLOPS_F32, two, no_data, &out), "strides");
  ASSERT_NULL_REFUSED(clops_tensor_upload(&row, NULL, 8));
  ASSERT_NULL_REFUSED(clops_tensor_download(&row, NULL, 8));
  ASSERT_REFUSED(clops_view_reshape(&row, no_data, &out), "no data");
  ASSERT_REFUSED(clops_view_permute(&row, no_data, &out), "no data");
  ASSERT_REFUSED(clops_view_expand(&row, no_data, &out), "no data");
  for (int side = 0; side < 2; side++) {
    clops_tensor *tensor = side ? &row : NULL, *view = side ? NULL : &out;
    ASSERT_NULL_REFUSED(clops_view_reshape(tensor, two, view));
    ASSERT_NULL_REFUSED(clops_view_permute(tensor, CLOPS_INTS(0), view));
    ASSERT_NULL_REFUSED(clops_view_transpose(tensor, 0, 0, view));
    ASSERT_NULL_REFUSED(clops_view_slice(tensor, 0, 0, 1, 1, view));
    ASSERT_NULL_REFUSED(clops_view_select(tensor, 0, 0, view));
    ASSERT_NULL_REFUSED(clops_view_unsqueeze(tensor, 0, view));
    ASSERT_NULL_REFUSED(clops_view_expand(tensor, two, view));
  }
  ASSERT_NULL_REFUSED(clops_operator_find(NULL, &neg));
  ASSERT_NULL_REFUSED(clops_operator_find("aten.neg.default", NULL));
  ASSERT_NULL_REFUSED(clops_call(context, NULL, &argument, 1, &(clops_results){&out, 1, 0}));
  ASSERT_NULL_REFUSED(clops_call(context, neg, NULL, 1, &(clops_results){&out, 1, 0}));
  ASSERT_REFUSED(clops_call(context, neg, &argument, 1, NULL), "0 slots");
  ASSERT_REFUSED(clops_call(context, neg, &argument, 1, &(clops_results){NULL, 1, 0}), "no slots");
  ASSERT_NULL_REFUSED(clops_prepare(context, NULL, &argument, 1, NULL));
  ASSERT_NULL_REFUSED(clops_prepare(context, neg, NULL, 1, NULL));
  ASSERT_NULL_REFUSED(clops_precompile(NULL, neg, &argument, 1, NULL));
  ASSERT_NULL_REFUSED(clops_prepare(context, operator_named("aten.unbind.int"), NULL, 1, NULL));
  ASSERT_NULL_REFUSED(clops_neg(context, &row, NULL));
  ASSERT_REFUSED(clops_unbind(context, &row, 0, NULL), "no slots");
  ck_assert_int_eq(out.dtype, CLOPS_NO_DTYPE);
  clops_tensor_release(&row);
}
END_TEST

SUITE(null, every_function_survives_zeroed_arguments, each_pointer_of_the_runtime_is_checked,
      each_pointer_of_tensors_and_calls_is_checked)

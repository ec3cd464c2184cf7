/* What the tests of the API share. */
#include "fixtures.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void assert_holds(const clops_tensor *tensor, const float *expected, size_t count) {
  float *found = allocate(count, sizeof *found);
  ASSERT_OK(clops_tensor_download(tensor, found, count * sizeof *found));
  for (size_t i = 0; i < count; i++)
    ck_assert_msg(found[i] == expected[i] || (isnan(found[i]) && isnan(expected[i])),
                  "element %zu is %g, not %g", i, found[i], expected[i]);
  free(found);
}

static void append_list(text_buffer *text, const int64_t *numbers, int count) {
  text_printf(text, "[");
  for (int i = 0; i < count; i++)
    text_printf(text, "%s%" PRId64, i ? ", " : "", numbers[i]);
  text_printf(text, "]");
}

const char *layout_text(const clops_tensor *tensor) {
  static text_buffer text;
  text.length = 0;
  text_printf(&text, "%s", clops_dtype_name(tensor->dtype));
  append_list(&text, tensor->shape, tensor->rank);
  text_printf(&text, " strides ");
  append_list(&text, tensor->stride, tensor->rank);
  text_printf(&text, " offset %" PRId64, tensor->offset);
  return text.data;
}

clops_context *open_context(clops_context_options options) {
  clops_context *context = NULL;
  options.size = sizeof options;
  ASSERT_OK(clops_context_create(&options, &context));
  return context;
}

clops_statistics statistics_of(clops_context *context) {
  clops_statistics statistics = {.size = sizeof statistics};
  ASSERT_OK(clops_context_statistics(context, &statistics));
  return statistics;
}

clops_tensor tensor_holding(clops_context *context, clops_dtype dtype, clops_ints shape,
                            const void *elements) {
  clops_tensor tensor;
  ASSERT_OK(clops_tensor_create(context, dtype, shape, &tensor));
  size_t bytes = (size_t)clops_tensor_count(&tensor) * clops_dtype_size(dtype);
  ASSERT_OK(clops_tensor_upload(&tensor, elements, bytes));
  return tensor;
}

clops_tensor counting_tensor(clops_context *context, clops_ints shape) {
  clops_tensor tensor;
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, shape, &tensor));
  size_t count = (size_t)clops_tensor_count(&tensor);
  float *numbers = allocate(count, sizeof *numbers);
  for (size_t i = 0; i < count; i++)
    numbers[i] = (float)i;
  ASSERT_OK(clops_tensor_upload(&tensor, numbers, count * sizeof *numbers));
  free(numbers);
  return tensor;
}

clops_tensor bare_tensor(clops_dtype dtype, clops_ints shape) {
  clops_tensor tensor;
  ASSERT_OK(clops_tensor_create(NULL, dtype, shape, &tensor));
  return tensor;
}

const clops_operator *operator_named(const char *name) {
  const clops_operator *op = NULL;
  ASSERT_OK(clops_operator_find(name, &op));
  return op;
}

void run_one_kernel(clops_context *context) {
  clops_tensor numbers = counting_tensor(context, CLOPS_INTS(4)), squares = {0};
  ASSERT_OK(clops_mul(context, &numbers, &numbers, &squares));
  ASSERT_HOLDS(&squares, 0, 1, 4, 9);
  clops_tensor_release(&numbers);
  clops_tensor_release(&squares);
}

static void set_variable(const char *name, const char *value) {
  ck_assert_int_eq(value ? setenv(name, value, 1) : unsetenv(name), 0);
}

char *override_variable(const char *name, const char *value) {
  const char *current = getenv(name);
  char *old = current ? copy_string(current) : NULL;
  set_variable(name, value);
  return old;
}

void restore_variable(const char *name, char *old) {
  set_variable(name, old);
  free(old);
}

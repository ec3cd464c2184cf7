/* What the tests of the API share: contexts, small f32 tensors, and assertions about them. */
#ifndef TESTS_API_FIXTURES_H
#define TESTS_API_FIXTURES_H

#include "testing.h"

#include <string.h>

/* The call must fail with this status, and its message must contain `words`. */
#define ASSERT_FAILS(call, status, words)                                                          \
  do {                                                                                             \
    ck_assert_int_eq(call, status);                                                                \
    ck_assert_msg(strstr(clops_last_error(), words), "%s said: %s", #call, clops_last_error());    \
  } while (0)

#define ASSERT_REFUSED(call, words) ASSERT_FAILS(call, CLOPS_ERROR_ARGUMENT, words)

/* The f32 tensor must hold just these elements, in row-major order. */
#define ASSERT_HOLDS(tensor, ...)                                                                  \
  assert_holds(tensor, (const float[]){__VA_ARGS__}, COUNT_OF(((const float[]){__VA_ARGS__})))

/* For example "f32[2, 3] strides [3, 1] offset 0". */
#define ASSERT_LAYOUT(tensor, expected) ck_assert_str_eq(layout_text(tensor), expected)

void assert_holds(const clops_tensor *tensor, const float *expected, size_t count);

/* Valid until the next call. */
const char *layout_text(const clops_tensor *tensor);

/* A context with counters and a pool of its own. It fills in the options' size. */
clops_context *open_context(clops_context_options options);

clops_statistics statistics_of(clops_context *context);

/* A row-major tensor with these elements. */
clops_tensor tensor_holding(clops_context *context, clops_dtype dtype, clops_ints shape,
                            const void *elements);

/* A row-major f32 tensor that holds 0, 1, 2 and so on. */
clops_tensor counting_tensor(clops_context *context, clops_ints shape);

/* A row-major tensor without a buffer. */
clops_tensor bare_tensor(clops_dtype dtype, clops_ints shape);

const clops_operator *operator_named(const char *name);

/* Squares a small tensor with the one kernel of aten.mul.Tensor, and checks the result. */
void run_one_kernel(clops_context *context);

/* Sets an environment variable, or removes it for NULL. Returns its old value, to be restored. */
char *override_variable(const char *name, const char *value);
void restore_variable(const char *name, char *old);

#endif

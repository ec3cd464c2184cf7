/* Pooling beyond PyTorch's answers: indices that no forward pass gives, and huge windows. */
#include "run_clops.h"
#include "testing.h"

#include <stdio.h>
#include <string.h>

/* Gradients that take the staged kernel, and the direct one. */
static const char *const gradients[] = {
    "T([1, 1, 1, 2], f16, data=[5, 7])",
    "T([1, 1, 1, 2], f16, stride=(4, 4, 4, 2), data=[5, 0, 7])"};

static void expect_with_index(const char *index, const char *part) {
  for (size_t i = 0; i < COUNT_OF(gradients); i++) {
    char row[300];
    snprintf(row, sizeof row,
             "aten.max_pool2d_with_indices_backward.default\t((%s, T([1, 1, 2, 4], f16), [2], [2], "
             "[0], [1], False, T([1, 1, 1, 2], i64, data=[1, %s])), {})\n",
             gradients[i], index);
    printed result = run_clops("eval -", row, strstr(part, "out of range") != NULL);
    expect_part(result.output, part);
  }
}

START_TEST(an_index_outside_the_plane_is_an_error) {
  expect_with_index("8", "index 8 is out of range");
  expect_with_index("-1", "index -1 is out of range");
  expect_with_index("4294967298", "index 4294967298 is out of range");
}
END_TEST

START_TEST(an_index_outside_its_window_passes_nothing_on) {
  expect_with_index("4", "[0.0,5.0,0.0,0.0,0.0,0.0,0.0,0.0]");
}
END_TEST

/* The square of such a window's side overflows, which a sanitizer would report. */
START_TEST(a_huge_adaptive_window_is_planned) {
  clops_tensor self, out = {0};
  ASSERT_OK(clops_tensor_create(NULL, CLOPS_F32, CLOPS_INTS(1, 1, INT64_C(1) << 40), &self));
  ASSERT_OK(clops_adaptive_avg_pool2d(NULL, &self, CLOPS_INTS(1, 2), &out));
  ck_assert_int_eq(clops_tensor_count(&out), 2);
}
END_TEST

SUITE(pooling, an_index_outside_the_plane_is_an_error,
      an_index_outside_its_window_passes_nothing_on, a_huge_adaptive_window_is_planned)

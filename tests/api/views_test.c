/* The view helpers, which must give PyTorch's shapes, strides and offsets. */
#include "fixtures.h"

static clops_tensor block(void) {
  return bare_tensor(CLOPS_F16, CLOPS_INTS(2, 3, 4));
}

START_TEST(reshapes_without_a_copy) {
  clops_tensor base = block(), view;
  ASSERT_OK(clops_view_reshape(&base, CLOPS_INTS(-1, 2, 2), &view));
  ASSERT_LAYOUT(&view, "f16[6, 2, 2] strides [4, 2, 1] offset 0");
  ASSERT_REFUSED(clops_view_reshape(&base, CLOPS_INTS(5, -1), &view), "24 elements");
  ASSERT_REFUSED(clops_view_reshape(&base, CLOPS_INTS(-1, -1), &view), "only one");
  ASSERT_REFUSED(clops_view_reshape(&base, CLOPS_INTS(1, 1, 1, 1, 1, 1, 1, 1, 24), &view), "8");

  ASSERT_OK(clops_view_slice(&base, 2, 1, 3, 1, &base));
  ASSERT_OK(clops_view_reshape(&base, CLOPS_INTS(3, 2, 2), &view));
  ASSERT_LAYOUT(&view, "f16[3, 2, 2] strides [8, 4, 1] offset 1");
  ASSERT_REFUSED(clops_view_reshape(&base, CLOPS_INTS(12), &view), "copy");
  ASSERT_LAYOUT(&view, "f16[3, 2, 2] strides [8, 4, 1] offset 1");
}
END_TEST

START_TEST(reshapes_scalars_and_empty_tensors) {
  clops_tensor one = bare_tensor(CLOPS_F16, CLOPS_INTS(1, 1)), view;
  ASSERT_OK(clops_view_reshape(&one, CLOPS_NO_INTS, &view));
  ASSERT_LAYOUT(&view, "f16[] strides [] offset 0");
  clops_tensor empty = bare_tensor(CLOPS_F16, CLOPS_INTS(0, 4));
  ASSERT_OK(clops_view_reshape(&empty, CLOPS_INTS(2, -1, 3), &view));
  ASSERT_LAYOUT(&view, "f16[2, 0, 3] strides [3, 3, 1] offset 0");
  ASSERT_REFUSED(clops_view_reshape(&empty, CLOPS_INTS(0, -1), &view), "[0, -1]");
}
END_TEST

START_TEST(permutes_and_transposes) {
  clops_tensor view = block();
  ASSERT_OK(clops_view_permute(&view, CLOPS_INTS(-1, 0, 1), &view));
  ASSERT_LAYOUT(&view, "f16[4, 2, 3] strides [1, 12, 4] offset 0");
  ASSERT_OK(clops_view_transpose(&view, 0, -1, &view));
  ASSERT_LAYOUT(&view, "f16[3, 2, 4] strides [4, 12, 1] offset 0");
  ASSERT_REFUSED(clops_view_permute(&view, CLOPS_INTS(0, 1, 1), &view), "no permutation");
  ASSERT_REFUSED(clops_view_permute(&view, CLOPS_INTS(0, 1), &view), "no permutation");
  ASSERT_REFUSED(clops_view_transpose(&view, 0, 3, &view), "dim1");
}
END_TEST

START_TEST(slices_as_python_does) {
  clops_tensor base = block(), view;
  ASSERT_OK(clops_view_slice(&base, -1, 1, INT64_MAX, 2, &view));
  ASSERT_LAYOUT(&view, "f16[2, 3, 2] strides [12, 4, 2] offset 1");
  ASSERT_OK(clops_view_slice(&base, 1, INT64_MIN, -1, 1, &view));
  ASSERT_LAYOUT(&view, "f16[2, 2, 4] strides [12, 4, 1] offset 0");
  ASSERT_OK(clops_view_slice(&base, 1, 2, 1, 1, &view));
  ASSERT_LAYOUT(&view, "f16[2, 0, 4] strides [12, 4, 1] offset 8");
  ASSERT_OK(clops_view_slice(&base, 1, 0, 3, INT64_MAX, &view));
  ck_assert_int_eq(view.shape[1], 1);
  ASSERT_REFUSED(clops_view_slice(&base, 0, 0, 2, 0, &view), "step");
}
END_TEST

START_TEST(selects_and_unsqueezes) {
  clops_tensor view = block();
  ASSERT_REFUSED(clops_view_select(&view, 1, 3, &view), "index 3");
  ASSERT_OK(clops_view_select(&view, 1, -1, &view));
  ASSERT_LAYOUT(&view, "f16[2, 4] strides [12, 1] offset 8");
  ASSERT_OK(clops_view_unsqueeze(&view, 1, &view));
  ASSERT_OK(clops_view_unsqueeze(&view, -1, &view));
  ASSERT_LAYOUT(&view, "f16[2, 1, 4, 1] strides [12, 4, 1, 1] offset 8");

  clops_tensor scalar = bare_tensor(CLOPS_F16, CLOPS_NO_INTS);
  ASSERT_REFUSED(clops_view_select(&scalar, 0, 0, &view), "rank 0");
  clops_tensor full = bare_tensor(CLOPS_F16, CLOPS_INTS(1, 1, 1, 1, 1, 1, 1, 1));
  ASSERT_REFUSED(clops_view_unsqueeze(&full, 0, &view), "most dimensions");
}
END_TEST

START_TEST(expands_only_dimensions_of_size_one) {
  clops_tensor column = bare_tensor(CLOPS_F16, CLOPS_INTS(3, 1)), view;
  ASSERT_OK(clops_view_expand(&column, CLOPS_INTS(2, -1, 5), &view));
  ASSERT_LAYOUT(&view, "f16[2, 3, 5] strides [0, 1, 0] offset 0");
  ASSERT_REFUSED(clops_view_expand(&column, CLOPS_INTS(6, 1), &view), "does not broadcast");
  ASSERT_REFUSED(clops_view_expand(&column, CLOPS_INTS(3), &view), "does not broadcast");
  ASSERT_REFUSED(clops_view_expand(&column, CLOPS_INTS(-1, 3, 1), &view), "negative");
}
END_TEST

SUITE(view_helpers, reshapes_without_a_copy, reshapes_scalars_and_empty_tensors,
      permutes_and_transposes, slices_as_python_does, selects_and_unsqueezes,
      expands_only_dimensions_of_size_one)

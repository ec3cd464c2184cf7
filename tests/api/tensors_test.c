/* Making tensors, and moving their elements to and from the host. */
#include "fixtures.h"

START_TEST(a_buffer_just_holds_its_tensor) {
  clops_tensor tensor;
  ASSERT_OK(clops_tensor_create(test_context(), CLOPS_I16, CLOPS_INTS(2, 3), &tensor));
  ASSERT_LAYOUT(&tensor, "i16[2, 3] strides [3, 1] offset 0");
  ck_assert_uint_eq(clops_buffer_size(tensor.buffer), 6 * sizeof(int16_t));
  clops_tensor_release(&tensor);
  ck_assert(!tensor.buffer && tensor.dtype == CLOPS_NO_DTYPE);

  ASSERT_OK(clops_tensor_create_strided(test_context(), CLOPS_I16, CLOPS_INTS(2, 3),
                                        CLOPS_INTS(1, 5), &tensor));
  ASSERT_LAYOUT(&tensor, "i16[2, 3] strides [1, 5] offset 0");
  ck_assert_int_eq(clops_tensor_count(&tensor), 6);
  ck_assert_uint_eq(clops_buffer_size(tensor.buffer), 12 * sizeof(int16_t));
  clops_tensor_release(&tensor);
}
END_TEST

START_TEST(refuses_impossible_layouts) {
  clops_tensor tensor;
  clops_ints two = CLOPS_INTS(2);
  ASSERT_REFUSED(clops_tensor_create(NULL, CLOPS_F32, CLOPS_INTS(2, -1), &tensor), "negative");
  ASSERT_REFUSED(clops_tensor_create(NULL, (clops_dtype)99, two, &tensor), "dtype");
  ASSERT_REFUSED(clops_tensor_create(NULL, CLOPS_F32, CLOPS_INTS(1LL << 32, 1LL << 32), &tensor),
                 "too large");
  ASSERT_REFUSED(clops_tensor_create_strided(NULL, CLOPS_F32, two, CLOPS_INTS(-1), &tensor),
                 "negative stride");
  ASSERT_REFUSED(clops_tensor_create_strided(NULL, CLOPS_F32, two, CLOPS_INTS(1, 1), &tensor),
                 "strides");
}
END_TEST

START_TEST(downloads_views_in_row_major_order) {
  clops_tensor matrix = counting_tensor(test_context(), CLOPS_INTS(2, 3)), view;
  ASSERT_OK(clops_view_transpose(&matrix, 0, 1, &view));
  ASSERT_HOLDS(&view, 0, 3, 1, 4, 2, 5);
  ASSERT_OK(clops_view_select(&matrix, 0, 1, &view));
  ASSERT_HOLDS(&view, 3, 4, 5);
  ASSERT_OK(clops_view_expand(&view, CLOPS_INTS(2, 3), &view));
  ASSERT_HOLDS(&view, 3, 4, 5, 3, 4, 5);
  clops_tensor_release(&matrix);
}
END_TEST

/* Bytes of 0xff make signalling patterns that a copy through a float would change. */
START_TEST(a_strided_upload_keeps_every_bit_and_spares_the_gaps) {
  enum { ROWS = 3, COLUMNS = 5, WIDEST = 16 };
  for (clops_dtype dtype = CLOPS_U8; dtype <= CLOPS_C128; dtype++) {
    size_t size = clops_dtype_size(dtype), whole = ROWS * COLUMNS * size, part = 2 * ROWS * size;
    unsigned char expected[ROWS * COLUMNS * WIDEST] = {0}, found[sizeof expected];
    unsigned char data[2 * ROWS * WIDEST];
    for (size_t i = 0; i < part; i++)
      data[i] = (unsigned char)(i % size == size - 1 && size > 1 ? 0xff : 0xbf - i);

    clops_tensor matrix, odd_columns;
    ASSERT_OK(clops_tensor_create(test_context(), dtype, CLOPS_INTS(ROWS, COLUMNS), &matrix));
    ASSERT_OK(clops_tensor_upload(&matrix, expected, whole));
    ASSERT_OK(clops_view_transpose(&matrix, 0, 1, &odd_columns));
    ASSERT_OK(clops_view_slice(&odd_columns, 0, 1, COLUMNS, 2, &odd_columns));
    ASSERT_OK(clops_tensor_upload(&odd_columns, data, part));

    for (size_t i = 0; i < 2 * ROWS; i++)
      memcpy(expected + (i % ROWS * COLUMNS + 1 + i / ROWS * 2) * size, data + i * size, size);
    ASSERT_OK(clops_tensor_download(&matrix, found, whole));
    ck_assert_mem_eq(found, expected, whole);
    ASSERT_OK(clops_tensor_download(&odd_columns, found, part));
    ck_assert_mem_eq(found, data, part);
    clops_tensor_release(&matrix);
  }
}
END_TEST

START_TEST(refuses_transfers_that_do_not_fit) {
  float data[6] = {0};
  clops_tensor row = counting_tensor(test_context(), CLOPS_INTS(3)), view = row;
  ASSERT_REFUSED(clops_tensor_upload(&row, data, sizeof data), "takes 12 bytes");
  ASSERT_REFUSED(clops_tensor_download(&row, NULL, 12), "data");
  view.offset = 1;
  ASSERT_REFUSED(clops_tensor_download(&view, data, 12), "reaches byte 16");
  ASSERT_OK(clops_view_expand(&row, CLOPS_INTS(2, 3), &view));
  ASSERT_REFUSED(clops_tensor_upload(&view, data, sizeof data), "overlaps itself");
  view = bare_tensor(CLOPS_F32, CLOPS_INTS(6));
  ASSERT_REFUSED(clops_tensor_upload(&view, data, sizeof data), "no buffer");
  ASSERT_HOLDS(&row, 0, 1, 2);
  clops_tensor_release(&row);
}
END_TEST

START_TEST(empty_tensors_need_no_buffer_and_no_data) {
  clops_tensor empty = bare_tensor(CLOPS_F32, CLOPS_INTS(2, 0)), out = {0};
  ASSERT_OK(clops_tensor_upload(&empty, NULL, 0));
  ASSERT_OK(clops_mul(test_context(), &empty, &empty, &out));
  ASSERT_LAYOUT(&out, "f32[2, 0] strides [1, 1] offset 0");
  ASSERT_OK(clops_tensor_download(&out, NULL, 0));
  clops_tensor_release(&out);
}
END_TEST

SUITE(tensors, a_buffer_just_holds_its_tensor, refuses_impossible_layouts,
      downloads_views_in_row_major_order, a_strided_upload_keeps_every_bit_and_spares_the_gaps,
      refuses_transfers_that_do_not_fit, empty_tensors_need_no_buffer_and_no_data)

/* Operators on lists: how many launches they take, long lists of results, and overlap. */
#include "fixtures.h"

enum { COUNT = 100 };

static void fill_list(clops_context *context, clops_tensor *list) {
  for (int i = 0; i < COUNT; i++)
    list[i] = counting_tensor(context, CLOPS_INTS(3));
}

static void release_list(clops_tensor *list) {
  for (int i = 0; i < COUNT; i++)
    clops_tensor_release(&list[i]);
}

START_TEST(a_launch_serves_dozens_of_tensors) {
  static clops_tensor list[COUNT];
  fill_list(test_context(), list);
  uint64_t before = statistics_of(test_context()).launches;
  ASSERT_OK(clops_foreach_mul_scalar_(test_context(), (clops_tensors){list, COUNT}, clops_int(2)));
  ck_assert_uint_eq(statistics_of(test_context()).launches - before, 3);
  for (int i = 0; i < COUNT; i++)
    ASSERT_HOLDS(&list[i], 0, 2, 4);
  release_list(list);
}
END_TEST

START_TEST(a_tensor_that_comes_twice_is_refused_and_nothing_changes) {
  static clops_tensor list[COUNT + 1];
  fill_list(test_context(), list);
  list[COUNT] = list[COUNT - 1];
  ASSERT_REFUSED(
      clops_foreach_mul_scalar_(test_context(), (clops_tensors){list, COUNT + 1}, clops_int(2)),
      "overlaps");
  ASSERT_HOLDS(&list[0], 0, 1, 2);
  release_list(list);
}
END_TEST

START_TEST(parts_of_one_buffer_may_be_updated_together) {
  clops_tensor whole = counting_tensor(test_context(), CLOPS_INTS(2, 4)), rows[2];
  for (int i = 0; i < 2; i++)
    ASSERT_OK(clops_view_select(&whole, 0, i, &rows[i]));
  ASSERT_OK(clops_foreach_mul_scalar_(test_context(), (clops_tensors){rows, 2}, clops_int(2)));
  ASSERT_HOLDS(&whole, 0, 2, 4, 6, 8, 10, 12, 14);
  clops_tensor_release(&whole);
}
END_TEST

START_TEST(one_overlap_is_found_among_many_views_of_one_buffer) {
  static clops_tensor written[COUNT], read[COUNT];
  clops_tensor whole = counting_tensor(test_context(), CLOPS_INTS(2 * COUNT + 1, 4));
  for (int i = 0; i < COUNT; i++) { /* Out of order, and all of `read` the same row. */
    ASSERT_OK(clops_view_select(&whole, 0, i * 37 % COUNT * 2 + 1, &written[i]));
    ASSERT_OK(clops_view_select(&whole, 0, 0, &read[i]));
  }
  clops_tensors self = {written, COUNT}, other = {read, COUNT};
  ASSERT_OK(clops_foreach_add_(test_context(), self, other, clops_int(1)));
  ASSERT_HOLDS(&written[0], 4, 6, 8, 10);
  read[7].offset = written[60].offset + 3;
  ASSERT_REFUSED(clops_foreach_add_(test_context(), self, other, clops_int(1)),
                 "self is written, but overlaps other");
  read[7].offset = 0;
  read[7].stride[0] = 8; /* It spans three written rows, and misses them. */
  ASSERT_OK(clops_foreach_add_(test_context(), self, other, clops_int(1)));
  read[7].stride[0] = 12;
  ASSERT_REFUSED(clops_foreach_add_(test_context(), self, other, clops_int(1)),
                 "self is written, but overlaps other");
  clops_tensor_release(&whole);
}
END_TEST

START_TEST(a_refusal_empties_every_slot_that_it_filled) {
  static clops_tensor list[COUNT], slots[COUNT];
  fill_list(test_context(), list);
  slots[COUNT - 1] = counting_tensor(test_context(), CLOPS_INTS(4));
  uint64_t before = statistics_of(test_context()).bytes_in_use;
  ASSERT_REFUSED(clops_foreach_sqrt(test_context(), (clops_tensors){list, COUNT},
                                    &(clops_results){slots, COUNT, 0}),
                 "shape");
  ck_assert_uint_eq(statistics_of(test_context()).bytes_in_use, before);
  for (int i = 0; i < COUNT - 1; i++)
    ck_assert_int_eq(slots[i].dtype, CLOPS_NO_DTYPE);
  release_list(list);
  release_list(slots);
}
END_TEST

START_TEST(a_long_list_can_be_prepared) {
  static clops_tensor list[COUNT];
  for (int i = 0; i < COUNT; i++)
    list[i] = bare_tensor(CLOPS_F32, CLOPS_INTS(3));
  clops_context *context = open_context((clops_context_options){0});
  clops_value self = {CLOPS_KIND_TENSORS, {.tensors = {list, COUNT}}};
  ASSERT_OK(clops_prepare(context, operator_named("aten._foreach_sqrt.default"), &self, 1, NULL));
  clops_statistics after = statistics_of(context);
  ck_assert_uint_eq(after.programs_built + after.programs_loaded, 1);
  clops_context_release(context);
}
END_TEST

START_TEST(lists_that_would_broadcast_are_unsupported) {
  clops_tensor row = bare_tensor(CLOPS_F32, CLOPS_INTS(3)),
               one = bare_tensor(CLOPS_F32, CLOPS_INTS(1));
  ASSERT_FAILS(
      clops_foreach_add_(NULL, (clops_tensors){&row, 1}, (clops_tensors){&one, 1}, clops_int(1)),
      CLOPS_ERROR_UNSUPPORTED, "other[0]");
}
END_TEST

SUITE(tensor_lists, a_launch_serves_dozens_of_tensors,
      a_tensor_that_comes_twice_is_refused_and_nothing_changes,
      parts_of_one_buffer_may_be_updated_together,
      one_overlap_is_found_among_many_views_of_one_buffer,
      a_refusal_empties_every_slot_that_it_filled, a_long_list_can_be_prepared,
      lists_that_would_broadcast_are_unsupported)

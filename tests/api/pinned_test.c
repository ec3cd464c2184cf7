/* Pinned memory and staged uploads, with real data. */
#include "fixtures.h"

#include <stdlib.h>

START_TEST(pinned_memory_is_known_until_its_release) {
  clops_context *context = open_context((clops_context_options){0});
  char *data = NULL, *empty = NULL;
  ASSERT_OK(clops_pinned_create(context, 100, (void **)&data));
  ASSERT_OK(clops_pinned_create(context, 0, (void **)&empty));
  ck_assert(clops_is_pinned(context, data + 99) && empty && empty != data);
  ck_assert(!clops_is_pinned(context, &data) && !clops_is_pinned(test_context(), data));
  ASSERT_REFUSED(clops_pinned_release(context, data + 1), "not from this context");
  ASSERT_OK(clops_pinned_release(context, data));
  ck_assert(!clops_is_pinned(context, data));
  ASSERT_REFUSED(clops_pinned_release(context, data), "released before");
  ASSERT_FAILS(clops_pinned_create(context, SIZE_MAX, (void **)&data), CLOPS_ERROR_OUT_OF_MEMORY,
               "largest buffer");
  clops_context_release(context);
  ASSERT_OK(clops_pinned_release(context, empty));
}
END_TEST

START_TEST(copies_keep_their_order_in_either_kind_of_memory) {
  clops_context *context = test_context();
  float *pinned = NULL, ordinary[4];
  ASSERT_OK(clops_pinned_create(context, sizeof ordinary, (void **)&pinned));
  for (int is_pinned = 0; is_pinned < 2; is_pinned++) {
    float *host = is_pinned ? pinned : ordinary;
    clops_tensor from = counting_tensor(context, CLOPS_INTS(4)), to;
    ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(4), &to));
    ASSERT_OK(clops_buffer_read_async(from.buffer, 0, host, sizeof ordinary));
    ASSERT_OK(clops_buffer_write(to.buffer, 0, host, sizeof ordinary));
    host[0] = 9;
    ASSERT_OK(clops_buffer_write_async(to.buffer, sizeof(float[3]), host, sizeof(float)));
    ASSERT_HOLDS(&to, 0, 1, 2, 9);
    ASSERT_REFUSED(clops_buffer_read_async(to.buffer, 1, host, sizeof ordinary), "do not fit");
    clops_tensor_release(&from);
    clops_tensor_release(&to);
  }
  ASSERT_OK(clops_pinned_release(context, pinned));
}
END_TEST

START_TEST(staged_uploads_of_any_size_arrive_whole) {
  enum { COUNT = 5 << 20 };
  clops_context *context =
      open_context((clops_context_options){.tuning = "submit_thread=1,staged_upload=100000000"});
  int *data = malloc(sizeof(int[COUNT]));
  clops_buffer *buffer = NULL;
  ASSERT_OK(clops_buffer_create(context, sizeof(int[COUNT]), &buffer));
  for (size_t at = 0, count = 1; at < COUNT; at += count, count += 2 * count) {
    count = count < COUNT - at ? count : COUNT - at;
    for (size_t i = 0; i < count; i++)
      data[i] = (int)(at + i);
    ASSERT_OK(clops_buffer_write(buffer, at * sizeof(int), data, count * sizeof(int)));
  }
  ASSERT_OK(clops_buffer_read(buffer, 0, data, sizeof(int[COUNT])));
  int right = 0;
  while (right < COUNT && data[right] == right)
    right++;
  ck_assert_int_eq(right, COUNT);
  free(data);
  clops_buffer_release(buffer);
  clops_context_release(context);
}
END_TEST

SUITE(pinned, pinned_memory_is_known_until_its_release,
      copies_keep_their_order_in_either_kind_of_memory, staged_uploads_of_any_size_arrive_whole)

/* The pool of pinned memory. On the mock nothing finishes until it is waited for. */
#include "workload.h"

#include <stdlib.h>

enum { MIB = 1 << 20 };

static clops_context *context;
static clops_buffer *buffer;

static void begin(void) {
  context = open_context((clops_context_options){
      .flags = CLOPS_CONTEXT_NO_DISK_CACHE, .tuning = ON_ONE_THREAD ",staged_upload=100000000"});
  ASSERT_OK(clops_buffer_create(context, 8 * MIB, &buffer));
}

static void end(void) {
  clops_buffer_release(buffer);
  clops_context_release(context);
  ck_assert_int_eq(mock.objects, 0);
}

static void *pinned(size_t size) {
  void *data = NULL;
  ASSERT_OK(clops_pinned_create(context, size, &data));
  return data;
}

START_TEST(a_block_is_neither_reused_nor_freed_under_a_copy) {
  begin();
  void *first = pinned(MIB);
  ASSERT_OK(clops_buffer_write_async(buffer, 0, first, MIB));
  ASSERT_OK(clops_pinned_release(context, first));
  ASSERT_OK(clops_context_trim(context));
  void *second = pinned(MIB);
  ck_assert_int_eq(mock.mapped_bytes, 2 * MIB);
  ck_assert_int_eq(mock.finished, 0);
  ASSERT_OK(clops_synchronize(context));
  ck_assert_ptr_eq(pinned(MIB - 1), first);
  ASSERT_OK(clops_pinned_release(context, first));
  ASSERT_OK(clops_pinned_release(context, second));
  ASSERT_OK(clops_context_trim(context));
  ck_assert_int_eq(mock.mapped_bytes, 0);
  end();
}
END_TEST

START_TEST(growing_sizes_leave_little_behind) {
  begin();
  for (size_t size = MIB; size < 256 * MIB; size += size / 8) {
    ASSERT_OK(clops_pinned_release(context, pinned(size)));
    ck_assert_int_le(mock.mapped_bytes, 256 * MIB + size + size / 8);
  }
  end();
}
END_TEST

START_TEST(uploads_wait_only_when_much_is_on_its_way) {
  begin();
  char *data = calloc(8, MIB);
  for (int i = 0; i < 1000; i++)
    ASSERT_OK(clops_buffer_write(buffer, 0, data, 100));
  ck_assert_int_eq(mock.mapped_bytes, 4 * MIB);
  for (int i = 0; i < 7; i++)
    ASSERT_OK(clops_buffer_write(buffer, 0, data, 8 * MIB));
  ck_assert_int_eq(mock.finished, 0);
  for (int i = 0; i < 12; i++)
    ASSERT_OK(clops_buffer_write(buffer, 0, data, 8 * MIB));
  ck_assert_int_gt(mock.finished, 0);
  ck_assert_int_eq(mock.mapped_bytes, 64 * MIB);
  free(data);
  end();
}
END_TEST

/* The loading queue never waits for the other, and neither does the host, as far as it knows. */
START_TEST(the_pool_asks_whether_another_queue_is_done_with_a_buffer) {
  begin();
  clops_queue *training = clops_context_default_queue(context), *loading = NULL;
  ASSERT_OK(clops_queue_create(context, &loading));
  for (int step = 0; step < 20; step++) {
    clops_tensor batch;
    ASSERT_OK(clops_queue_make_current(loading));
    ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(4), &batch));
    ASSERT_OK(clops_queue_make_current(training));
    ASSERT_OK(clops_relu(context, &batch, &batch));
    clops_tensor_release(&batch);
    mock.finished = mock.queued;
  }
  ck_assert_uint_le(statistics_of(context).device_allocations, 4);
  clops_queue_release(loading);
  end();
}
END_TEST

SUITE(pinned_pool, a_block_is_neither_reused_nor_freed_under_a_copy,
      growing_sizes_leave_little_behind, uploads_wait_only_when_much_is_on_its_way,
      the_pool_asks_whether_another_queue_is_done_with_a_buffer)

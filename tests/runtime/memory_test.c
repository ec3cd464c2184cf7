/* Memory over a long life, and when the device has no more. */
#include "scratch.h"
#include "workload.h"

#include <malloc.h>

enum { MIB = 1 << 20 };

static clops_context *open_without_cache(const char *tuning) {
  clops_context *context = NULL;
  ASSERT_OK(workload_open(NULL, tuning, &context));
  return context;
}

/* This counts CLBlast's too. Under a sanitizer it is 0, and LeakSanitizer takes over. */
static int64_t whole_heap(void) {
  struct mallinfo2 heap = mallinfo2();
  return (int64_t)(heap.uordblks + heap.hblkhd);
}

START_TEST(a_hundred_contexts_leave_nothing) {
  scratch folder = scratch_create();
  holdings before = holdings_now();
  int64_t heap = 0;
  for (int round = 0; round < 110; round++) {
    clops_context *own = NULL, *adopted = NULL;
    ASSERT_OK(workload_open(folder.paths[0], HAS_CLBLAST ? "gemm_clblast=2" : "", &own));
    clops_context_options options = {.size = sizeof options, .cache_dir = folder.paths[0]};
    ASSERT_OK(clops_context_adopt(clops_context_queue(own), &options, &adopted));
    ASSERT_OK(workload_run(own, CLOPS_F32));
    ASSERT_OK(workload_run(adopted, CLOPS_F16));
    ASSERT_OK(clops_profile_start(adopted)); /* Neither a profile nor a tensor need end first. */
    clops_tensor last = counting_tensor(adopted, CLOPS_INTS(4));
    ASSERT_OK(clops_relu(adopted, &last, &last));
    clops_context_release(own);
    clops_context_release(adopted);
    clops_tensor_release(&last);
    assert_holdings(before);
    heap = round < 10 ? whole_heap() : heap;
  }
  ck_assert_int_le(whole_heap(), heap + (32 << 10)); /* The allocator caches some small blocks. */
  remove_files(folder.paths[0]);
  scratch_remove(&folder);
}
END_TEST

enum { CALLS_PER_STEP = 4 };

static bool train_step(clops_context *context, int64_t batch, int64_t width) {
  clops_tensor t[6] = {0};
  bool failed = clops_tensor_create(context, CLOPS_F16, CLOPS_INTS(batch, width), &t[0]) ||
                clops_tensor_create(context, CLOPS_F16, CLOPS_INTS(width, 256), &t[1]) ||
                clops_relu(context, &t[0], &t[2]) || clops_mm(context, &t[2], &t[1], &t[3]) ||
                clops_softmax(context, &t[0], 1, false, &t[4]) ||
                clops_sum_dim(context, &t[4], CLOPS_INTS(0), false, CLOPS_NO_DTYPE, &t[5]);
  for (size_t i = 0; i < COUNT_OF(t); i++)
    clops_tensor_release(&t[i]);
  return !failed;
}

/* From 1 to 2^bits, as likely in each power of two. */
static int64_t random_size(uint64_t *state, int bits) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return 1 + (int64_t)(*state >> 33) % ((int64_t)2 << (*state >> 20) % bits);
}

START_TEST(a_million_calls_with_changing_shapes_stay_flat) {
  enum { STEPS = 1000000 / CALLS_PER_STEP };
  mock.memory = 1024 * MIB;
  clops_context *context = open_without_cache(NULL);
  int64_t heap_at_half = 0, most_on_device = 0, longest_queue = 0;
  uint64_t state = 0;
  for (int step = 0; step < STEPS; step++) {
    int64_t batch = random_size(&state, 12), width = random_size(&state, 11);
    if (!train_step(context, batch, width))
      ck_abort_msg("step %d: %s", step, clops_last_error());
    if (step == STEPS / 2)
      heap_at_half = heap_bytes();
    if (mock.device_bytes > most_on_device)
      most_on_device = mock.device_bytes;
    if (mock.queued - mock.finished > longest_queue)
      longest_queue = mock.queued - mock.finished;
  }
  int64_t peak = (int64_t)statistics_of(context).peak_bytes_in_use;
  ck_assert_int_le(most_on_device, 2 * peak + mock.memory / 16 + 1024);
  ck_assert_int_le(heap_bytes(), heap_at_half + (32 << 10)); /* A rare class of shape adds 1 KiB. */
  ck_assert_int_le(longest_queue, 2 * 4096 + 2);
  clops_context_release(context);
  ck_assert_int_eq(mock.objects, 0);
}
END_TEST

/* As a program does that loads each batch in one queue, and uses it in another. */
START_TEST(memory_that_passes_between_queues_is_reused) {
  clops_context *context = open_without_cache("staged_upload=0"); /* So that the mock gets on. */
  clops_queue *training = clops_context_default_queue(context), *loading = NULL;
  ASSERT_OK(clops_queue_create(context, &loading));
  int64_t objects = 0;
  for (int step = 0; step < 100; step++) {
    clops_tensor batch, out = {0};
    clops_event *loaded = NULL, *trained = NULL;
    ASSERT_OK(clops_queue_make_current(loading));
    ASSERT_OK(clops_tensor_create(context, CLOPS_I64, CLOPS_INTS(4), &batch));
    ASSERT_OK(clops_buffer_write(batch.buffer, 0, "x", 1));
    ASSERT_OK(clops_queue_record(loading, &loaded));
    ASSERT_OK(clops_queue_make_current(training));
    ASSERT_OK(clops_queue_wait(training, loaded));
    ASSERT_OK(clops_index_select(context, &batch, 0, &batch, &out));
    clops_tensor_release(&batch);
    clops_tensor_release(&out);
    ASSERT_OK(clops_queue_record(training, &trained));
    ASSERT_OK(clops_queue_wait(loading, trained));
    clops_event_release(loaded);
    clops_event_release(trained);
    objects = step == 10 ? mock.objects : objects;
  }
  ck_assert_int_eq(mock.objects, objects);
  clops_queue_release(loading);
  clops_context_release(context);
  ck_assert_int_eq(mock.objects, 0);
}
END_TEST

START_TEST(queues_are_limited_and_a_released_one_makes_room) {
  clops_context *context = open_without_cache(NULL);
  clops_queue *queues[63];
  for (int round = 0; round < 2; round++) {
    for (size_t i = 0; i < COUNT_OF(queues); i++)
      ASSERT_OK(clops_queue_create(context, &queues[i]));
    ASSERT_FAILS(clops_queue_create(context, &(clops_queue *){NULL}), CLOPS_ERROR_UNSUPPORTED,
                 "only 64 queues");
    for (size_t i = 0; i < COUNT_OF(queues); i++) {
      ASSERT_OK(clops_queue_make_current(queues[i]));
      ck_assert(train_step(context, 8, 8));
      clops_queue_release(queues[i]);
    }
  }
  clops_context_release(context);
  ck_assert_int_eq(mock.objects, 0);
}
END_TEST

START_TEST(stale_sizes_make_way_for_those_in_use) {
  mock.memory = 1024 * MIB;
  clops_context *context = open_without_cache(NULL);
  ck_assert(train_step(context, 512, 512));
  uint64_t allocations = statistics_of(context).device_allocations, sizes = 0;
  for (size_t size = 4 * MIB; size < 32 * MIB; size += size / 8, sizes++) {
    clops_buffer *once = NULL;
    ASSERT_OK(clops_buffer_create(context, size, &once));
    clops_buffer_release(once);
    ck_assert(train_step(context, 512, 512));
  }
  ck_assert_uint_eq(statistics_of(context).device_allocations, allocations + sizes);
  ck_assert_uint_le(statistics_of(context).bytes_pooled, 2 * 32 * MIB + 64 * MIB);
  clops_context_release(context);
}
END_TEST

/* Leaves `bytes` idle in the pool, with a kernel still queued on them. */
static void fill_pool(clops_context *context, int64_t bytes) {
  clops_tensor idle;
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(bytes / 4), &idle));
  ASSERT_OK(clops_relu(context, &idle, &idle));
  clops_tensor_release(&idle);
}

static void run_out_of_memory(void) {
  mock.free_memory = 64 * MIB;
  clops_context *context = open_without_cache(NULL);
  clops_tensor input, result = {0}, one_more = {0};
  fill_pool(context, 48 * MIB);
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(24 * MIB / 4), &input));
  ASSERT_OK(clops_buffer_write(input.buffer, 0, "x", 1));
  fill_pool(context, 32 * MIB);
  ASSERT_OK(clops_relu(context, &input, &result));

  ASSERT_FAILS(clops_relu(context, &input, &one_more), CLOPS_ERROR_OUT_OF_MEMORY,
               "of the device's 81920 MiB");
  ck_assert_int_eq(one_more.dtype, CLOPS_NO_DTYPE);
  ck_assert_uint_eq(statistics_of(context).bytes_in_use, 48 * MIB);
  ASSERT_OK(workload_run(context, CLOPS_F16));
  clops_tensor_release(&result);
  ASSERT_OK(clops_relu(context, &input, &one_more));
  clops_tensor_release(&one_more);
  clops_tensor_release(&input);
  clops_context_release(context);
  ck_assert_int_eq(mock.objects, 0);
}

START_TEST(a_full_device_is_trimmed_and_then_an_error) {
  run_out_of_memory();
}
END_TEST

START_TEST(likewise_if_the_driver_tells_only_at_first_use) {
  mock.allocates_late = true;
  run_out_of_memory();
}
END_TEST

START_TEST(the_pool_makes_way_for_clblast) {
  SKIP_UNLESS(HAS_CLBLAST, "this build has no CLBlast");
  clops_context *context = open_without_cache("gemm_clblast=2");
  clops_tensor square, out; /* Of a side that CLBlast pads, in a workspace. */
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(2001, 2001), &square));
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(2001, 2001), &out));
  fill_pool(context, 128 * MIB);
  mock.free_memory = mock.device_bytes;
  ASSERT_OK(clops_mm(context, &square, &square, &out));
  ck_assert_uint_lt(statistics_of(context).bytes_pooled, 128 * MIB);
  ASSERT_OK(clops_context_trim(context));
  mock.free_memory = mock.device_bytes;
  ASSERT_FAILS(clops_mm(context, &square, &square, &out), CLOPS_ERROR_OUT_OF_MEMORY,
               "out of memory");
  clops_tensor_release(&square);
  clops_tensor_release(&out);
  clops_context_release(context);
  ck_assert_int_eq(mock.objects, 0);
}
END_TEST

SUITE(memory, a_hundred_contexts_leave_nothing, a_million_calls_with_changing_shapes_stay_flat,
      memory_that_passes_between_queues_is_reused, queues_are_limited_and_a_released_one_makes_room,
      stale_sizes_make_way_for_those_in_use, a_full_device_is_trimmed_and_then_an_error,
      likewise_if_the_driver_tells_only_at_first_use, the_pool_makes_way_for_clblast)

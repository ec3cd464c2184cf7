/* Which batch dimensions of a product merge, and which cost a copy or more launches. */
#include "fixtures.h"

enum { ELEMENTS = 4096 };

/* The factors are views of one buffer. */
static uint64_t launches_of(const char *tuning, clops_tensor a, clops_tensor b) {
  clops_context *context = open_context((clops_context_options){.tuning = tuning});
  clops_tensor storage = counting_tensor(context, CLOPS_INTS(ELEMENTS)), out = {0};
  a.buffer = b.buffer = storage.buffer;
  a.dtype = b.dtype = storage.dtype;
  uint64_t before = statistics_of(context).launches;
  ASSERT_OK(clops_matmul(context, &a, &b, &out));
  uint64_t launches = statistics_of(context).launches - before;
  clops_tensor_release(&out);
  clops_tensor_release(&storage);
  clops_context_release(context);
  return launches;
}

/* So a product is one launch, of one program. */
#define DIRECT "as_gpu=1,gemm_clblast=0,gemm_direct=2"

static const clops_tensor weight = {.rank = 2, .shape = {4, 6}, .stride = {1, 4}};
static const clops_tensor dense = {.rank = 4, .shape = {2, 3, 5, 4}, .stride = {60, 20, 4, 1}};
static const clops_tensor heads = {.rank = 4, .shape = {2, 3, 5, 4}, .stride = {60, 4, 12, 1}};

START_TEST(dimensions_that_share_the_second_factor_join_the_rows) {
  ck_assert_uint_eq(launches_of(DIRECT, dense, weight), 1);
  clops_tensor grouped = {.rank = 4, .shape = {2, 1, 4, 6}, .stride = {24, 24, 6, 1}};
  ck_assert_uint_eq(launches_of(DIRECT, dense, grouped), 1);
}
END_TEST

START_TEST(a_shared_factor_is_not_copied) {
  clops_tensor tall = {.rank = 3, .shape = {3, 128, 4}, .stride = {4, 12, 1}};
  ck_assert_uint_eq(launches_of(DIRECT, tall, weight), 1);
  clops_tensor matrix = {.rank = 2, .shape = {6, 5}, .stride = {5, 1}};
  ck_assert_uint_eq(launches_of(DIRECT, matrix, dense), 1);
}
END_TEST

START_TEST(a_small_factor_in_the_way_is_copied_and_a_large_one_is_not) {
  clops_tensor keys = {.rank = 4, .shape = {2, 3, 4, 5}, .stride = {60, 4, 1, 12}};
  ck_assert_uint_eq(launches_of(DIRECT, heads, keys), 3); /* Two copies and the product. */
  ck_assert_uint_eq(launches_of(DIRECT ",gemm_launch_bytes=0", heads, keys), 2);
}
END_TEST

SUITE(gemm_batches, dimensions_that_share_the_second_factor_join_the_rows,
      a_shared_factor_is_not_copied, a_small_factor_in_the_way_is_copied_and_a_large_one_is_not)

/* When kernels are built: once, not for each size, and ahead of time on request. */
#include "fixtures.h"
#include "runtime/call/launch.h"
#include "scratch.h"

#include <stdio.h>

static uint64_t programs_of(clops_context *context) {
  clops_statistics statistics = statistics_of(context);
  return statistics.programs_built + statistics.programs_loaded;
}

static void scale_channels(clops_context *context, int64_t batch) {
  clops_tensor images = counting_tensor(context, CLOPS_INTS(batch, 8, 7, 7));
  clops_tensor scales = counting_tensor(context, CLOPS_INTS(8, 1, 1)), out = {0};
  ASSERT_OK(clops_mul(context, &images, &scales, &out));
  clops_tensor_release(&images);
  clops_tensor_release(&scales);
  clops_tensor_release(&out);
}

START_TEST(a_warm_call_allocates_and_builds_nothing) {
  clops_context *context = open_context((clops_context_options){0});
  scale_channels(context, 4);
  clops_statistics cold = statistics_of(context);
  ck_assert_uint_eq(programs_of(context), 1);
  for (int i = 0; i < 10; i++)
    scale_channels(context, 4);
  ck_assert_uint_eq(programs_of(context), 1);
  ck_assert_uint_eq(statistics_of(context).device_allocations, cold.device_allocations);
  ck_assert_uint_eq(statistics_of(context).launches, 11 * cold.launches);
  clops_context_release(context);
}
END_TEST

START_TEST(a_new_batch_size_builds_nothing) {
  const char *tunings[] = {"as_gpu=0", "as_gpu=1"};
  for (size_t i = 0; i < COUNT_OF(tunings); i++) {
    clops_context *context = open_context((clops_context_options){.tuning = tunings[i]});
    for (int64_t batch = 2; batch < 1000; batch += 1 + batch / 2)
      scale_channels(context, batch);
    ck_assert_uint_eq(programs_of(context), 1);
    clops_context_release(context);
  }
}
END_TEST

START_TEST(a_new_scalar_builds_nothing) {
  clops_context *context = open_context((clops_context_options){0});
  clops_tensor numbers = counting_tensor(context, CLOPS_INTS(4));
  ASSERT_OK(clops_mul_scalar(context, &numbers, clops_int(6), &numbers));
  ASSERT_OK(clops_mul_scalar(context, &numbers, clops_float(0.5), &numbers));
  ASSERT_HOLDS(&numbers, 0, 3, 6, 9);
  ck_assert_uint_eq(programs_of(context), 1);
  clops_tensor_release(&numbers);
  clops_context_release(context);
}
END_TEST

START_TEST(preparing_builds_the_kernel_and_does_nothing_else) {
  clops_context *context = open_context((clops_context_options){0});
  const clops_operator *op = operator_named("aten.mul.Tensor");
  clops_tensor four = bare_tensor(CLOPS_F32, CLOPS_INTS(4));
  clops_value arguments[] = {clops_tensor_value(&four), clops_tensor_value(&four)};
  ASSERT_REFUSED(clops_prepare(context, op, arguments, 1, NULL), "other is missing");
  ASSERT_OK(clops_prepare(context, op, arguments, 2, NULL));
  ck_assert_uint_eq(programs_of(context), 1);
  ck_assert_uint_eq(statistics_of(context).launches, 0);
  ck_assert_uint_eq(statistics_of(context).device_allocations, 0);
  run_one_kernel(context);
  ck_assert_uint_eq(programs_of(context), 1);
  clops_context_release(context);
}
END_TEST

START_TEST(preparing_follows_a_filled_slot_and_leaves_it_alone) {
  clops_context *context = open_context((clops_context_options){0});
  clops_tensor numbers = counting_tensor(context, CLOPS_INTS(4));
  clops_tensor matrix = counting_tensor(context, CLOPS_INTS(4, 2)), column;
  ASSERT_OK(clops_view_select(&matrix, 1, 1, &column));
  clops_value arguments[] = {clops_tensor_value(&numbers), clops_int(0)};
  ASSERT_OK(clops_prepare(context, operator_named("aten.mul.Scalar"), arguments, 2,
                          &(clops_results){&column, 1, 0}));
  ASSERT_HOLDS(&matrix, 0, 1, 2, 3, 4, 5, 6, 7);
  ASSERT_OK(clops_mul_scalar(context, &numbers, clops_int(0), &column));
  ck_assert_uint_eq(programs_of(context), 1);
  clops_tensor_release(&numbers);
  clops_tensor_release(&matrix);
  clops_context_release(context);
}
END_TEST

/* Each text is written over the last one, and wiped once its launch has returned. */
static float run_generated(clops_context *context, int in_source, int in_definition) {
  static char source[256], number[16];
  snprintf(source, sizeof source,
           "#include \"common/base.cl\"\n"
           "KERNEL test_generated(global float *out) { *out = %d + NUMBER; }\n",
           in_source);
  snprintf(number, sizeof number, "%d", in_definition);
  clops_tensor out = counting_tensor(context, CLOPS_INTS(1));
  op_call call;
  launch kernel;
  call_begin(&call, "a test", context, CALL_RUN);
  launch_begin(&kernel, &call, "test/generated", 1);
  launch_source(&kernel, source);
  define_text(&kernel, "NUMBER", number);
  pass_buffer(&kernel, out.buffer);
  ASSERT_OK(call_end(&call, launch_run(&kernel, 1)));
  *source = *number = 0;
  float found = 0;
  ASSERT_OK(clops_tensor_download(&out, &found, sizeof found));
  clops_tensor_release(&out);
  return found;
}

START_TEST(generated_programs_are_told_apart_by_their_content) {
  scratch folder = scratch_create();
  for (int is_cached = 0; is_cached < 2; is_cached++) {
    clops_context *context = open_context((clops_context_options){.cache_dir = folder.paths[0]});
    for (int round = 0; round < 2; round++) {
      ck_assert_float_eq(run_generated(context, 10, 1), 11);
      ck_assert_float_eq(run_generated(context, 20, 1), 21);
      ck_assert_float_eq(run_generated(context, 10, 2), 12);
    }
    ck_assert_uint_eq(programs_of(context), 3);
    ck_assert_uint_eq(statistics_of(context).programs_loaded, is_cached ? 3 : 0);
    clops_context_release(context);
  }
  remove_files(folder.paths[0]);
  scratch_remove(&folder);
}
END_TEST

SUITE(programs, generated_programs_are_told_apart_by_their_content,
      a_warm_call_allocates_and_builds_nothing, a_new_batch_size_builds_nothing,
      a_new_scalar_builds_nothing, preparing_builds_the_kernel_and_does_nothing_else,
      preparing_follows_a_filled_slot_and_leaves_it_alone)

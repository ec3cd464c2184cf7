/* Convolutions on matrix units, on the direct kernels, and within their workspace. */
#include "fixtures.h"
#include "tier_replay.h"

#define CASES TESTDATA "/paths/convolution.tsv"

enum { DENSE_ROWS = 17 }; /* Depthwise ones follow. */

START_TEST(matrix_units_take_windows_and_nested_images) {
  replay_on_tile(TIER_EMULATED, PIPELINED_64x64, "convolution_scatter_most=0", CASES, 0, 3);
}
END_TEST

static void replay_im2col(int tier, const char *settings, size_t end) {
  replay_on_tier(tier, 200, settings, "gemm/persistent", TESTDATA "/im2col-convolutions.tsv", 0,
                 end);
}

/* A strict product takes the forced tile of TMA only if im2col reads its windows. */
START_TEST(im2col_is_right_emulated) {
  skip_if_builds_are_slow();
  replay_im2col(TIER_EMULATED, "gemm_terms=2,gemm_tile=10,gemm_strict=1,compute_units=2",
                is_full_run() ? SIZE_MAX : 3);
}
END_TEST

START_TEST(im2col_is_right_with_wgmma) {
  replay_im2col(TIER_WGMMA, "gemm_terms=2,gemm_tile=12,compute_units=2", SIZE_MAX);
}
END_TEST

START_TEST(the_direct_kernels_take_every_geometry) {
  clops_context *context = tuned_context("convolution_least_channels=1000000");
  replay_rows(context, "direct", CASES, 0, DENSE_ROWS);
  clops_context_release(context);
}
END_TEST

START_TEST(padding_is_not_packed_past_the_workspace) {
  /* Only the middle one of the 7 by 7 windows meets the image. A padded copy would take 576 MB. */
  clops_context *context = open_context((clops_context_options){0});
  clops_tensor image = counting_tensor(context, CLOPS_INTS(1, 3, 1, 1));
  clops_tensor weight = counting_tensor(context, CLOPS_INTS(2, 3, 1, 1)), out = {0}, middle;
  ASSERT_OK(clops_convolution(context, &image, &weight, NULL, CLOPS_INTS(1000), CLOPS_INTS(3000),
                              CLOPS_INTS(1), false, CLOPS_INTS(0), 1, &out));
  ASSERT_OK(clops_view_select(&out, 3, 3, &middle));
  ASSERT_HOLDS(&middle, 0, 0, 0, 5, 0, 0, 0, 0, 0, 0, 14, 0, 0, 0);
  ck_assert_uint_lt(statistics_of(context).peak_bytes_in_use, 64 << 20);
  clops_tensor_release(&image);
  clops_tensor_release(&weight);
  clops_tensor_release(&out);
  clops_context_release(context);
}
END_TEST

SUITE(im2col, im2col_is_right_emulated, im2col_is_right_with_wgmma)

SUITE(convolution, matrix_units_take_windows_and_nested_images,
      the_direct_kernels_take_every_geometry, padding_is_not_packed_past_the_workspace)

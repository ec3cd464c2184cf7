/* Sampling images at the positions of a grid, and its gradients. */
#include "dispatch/operator.h"
#include "engines/resample/resample.h"

static clops_status describe_sampling(const clops_tensor *input, const clops_tensor *grid,
                                      int64_t interpolation_mode, int64_t padding_mode,
                                      bool align_corners, grid_sampling *how) {
  static const filter filters[] = {FILTER_LINEAR, FILTER_NEAREST, FILTER_CUBIC};
  REQUIRE(input->rank == 4 && input->shape[2] > 0 && input->shape[3] > 0,
          "input has shape %s, but must have 4 dimensions and a positive height and width",
          SHAPE_TEXT(input));
  REQUIRE(grid->rank == 4 && grid->shape[0] == input->shape[0] && grid->shape[3] == 2,
          "grid has shape %s, but must have [%" PRId64 ", height, width, 2]", SHAPE_TEXT(grid),
          input->shape[0]);
  TRY(check_dtype("grid", grid, input->dtype));
  REQUIRE(interpolation_mode >= 0 && interpolation_mode < (int64_t)COUNT_OF(filters),
          "interpolation_mode is %" PRId64 ", not 0 (bilinear), 1 (nearest) or 2 (bicubic)",
          interpolation_mode);
  REQUIRE(padding_mode >= PAD_ZEROS && padding_mode <= PAD_REFLECTION,
          "padding_mode is %" PRId64 ", not 0 (zeros), 1 (border) or 2 (reflection)", padding_mode);
  *how = (grid_sampling){filters[interpolation_mode], (enum grid_padding)padding_mode,
                         align_corners, input, grid};
  return CLOPS_OK;
}

static clops_tensor sampled_layout(const clops_tensor *input, const clops_tensor *grid) {
  return layout_contiguous(
      input->dtype, CLOPS_INTS(input->shape[0], input->shape[1], grid->shape[1], grid->shape[2]));
}

OPERATOR(grid_sampler_2d, "aten.grid_sampler_2d.default", FLOATS, (TENSOR, input), (TENSOR, grid),
         (INT, interpolation_mode), (INT, padding_mode), (BOOL, align_corners), (RESULT, out)) {
  grid_sampling how;
  TRY(describe_sampling(input, grid, interpolation_mode, padding_mode, align_corners, &how));
  TRY(call_result(call, out, sampled_layout(input, grid)));
  return grid_sample(call, &how, out);
}

OPERATOR(grid_sampler_2d_backward, "aten.grid_sampler_2d_backward.default", FLOATS,
         (TENSOR, grad_output), (TENSOR, input), (TENSOR, grid), (INT, interpolation_mode),
         (INT, padding_mode), (BOOL, align_corners), (INTS, output_mask), (RESULT, grad_input),
         (RESULT, grad_grid)) {
  grid_sampling how;
  TRY(describe_sampling(input, grid, interpolation_mode, padding_mode, align_corners, &how));
  clops_tensor sampled = sampled_layout(input, grid);
  TRY(check_shape("grad_output", grad_output, shape_of(&sampled)));
  TRY(check_dtype("grad_output", grad_output, input->dtype));
  REQUIRE(output_mask.count == 2, "output_mask has %zu flags, not 2", output_mask.count);
  if (output_mask.data[0])
    TRY(call_result(call, grad_input, layout_contiguous(input->dtype, shape_of(input))));
  TRY(call_result(call, grad_grid, layout_contiguous(grid->dtype, shape_of(grid))));
  return grid_sample_backward(call, &how, grad_output, output_mask.data[0] ? grad_input : NULL,
                              grad_grid);
}

/* Resizing images, and its gradients. */
#include "dispatch/operator.h"
#include "engines/resample/resample.h"

enum { NEAREST_DTYPES = FLOATS | 1 << CLOPS_U8 };

static clops_status check_sizes(const char *name, clops_ints sizes, size_t count) {
  REQUIRE(sizes.count == count && sizes.data[count - 2] > 0 && sizes.data[count - 1] > 0,
          "%s is %s, but must be %zu sizes that end in a positive height and width", name,
          INTS_TEXT(sizes.data, sizes.count), count);
  return CLOPS_OK;
}

/* The resized shape, from exactly one of its size and the factors, which are kept in `how`. */
static clops_status find_resized_shape(resizing *how, const int64_t *source, clops_ints output_size,
                                       clops_floats scale_factors, int64_t *shape) {
  REQUIRE((output_size.count == 0) != (scale_factors.count == 0),
          "exactly one of output_size and scale_factors must be given");
  if (output_size.count)
    TRY(check_sizes("output_size", output_size, 2));
  else
    REQUIRE(scale_factors.count == 2, "scale_factors has %zu numbers, not 2", scale_factors.count);
  for (int dim = 0; dim < 4; dim++)
    shape[dim] = dim >= 2 && output_size.count ? output_size.data[dim - 2] : source[dim];
  for (size_t side = 0; side < scale_factors.count; side++) {
    how->factors[side] = scale_factors.data[side];
    double size = (double)source[2 + side] * how->factors[side];
    REQUIRE(size >= 1 && size < 0x1p62, "the scale factor %g makes a size of %g",
            how->factors[side], size);
    shape[2 + side] = (int64_t)size;
  }
  return CLOPS_OK;
}

static clops_status settle_like(op_call *call, const char *name, const clops_tensor *model,
                                clops_ints shape, clops_tensor *slot) {
  clops_tensor checked;
  TRY(layout_from_sizes(name, model->dtype, shape, &checked));
  return call_result(call, slot, layout_in_format(model->dtype, shape, suggested_format(model)));
}

static clops_status upsample(op_call *call, resizing how, const clops_tensor *input,
                             clops_ints output_size, clops_floats scale_factors,
                             clops_tensor *out) {
  TRY(check_sizes("the shape of input", shape_of(input), 4));
  REQUIRE(input->shape[1] > 0, "input has no channels: %s", SHAPE_TEXT(input));
  int64_t shape[4];
  TRY(find_resized_shape(&how, input->shape, output_size, scale_factors, shape));
  TRY(settle_like(call, "the result", input, (clops_ints){shape, 4}, out));
  return resize(call, &how, input, out);
}

static clops_status upsample_backward(op_call *call, resizing how, const clops_tensor *grad_output,
                                      clops_ints output_size, clops_ints input_size,
                                      clops_floats scale_factors, clops_tensor *grad_input) {
  TRY(check_sizes("input_size", input_size, 4));
  int64_t shape[4];
  TRY(find_resized_shape(&how, input_size.data, output_size, scale_factors, shape));
  TRY(check_shape("grad_output", grad_output, (clops_ints){shape, 4}));
  TRY(settle_like(call, "input_size", grad_output, input_size, grad_input));
  return resize_backward(call, &how, grad_output, grad_input);
}

OPERATOR(upsample_nearest2d, "aten.upsample_nearest2d.vec", NEAREST_DTYPES, (TENSOR, input),
         (INTS_OR_NONE, output_size), (FLOATS_OR_NONE, scale_factors), (RESULT, out)) {
  resizing how = {.filter = FILTER_NEAREST};
  return upsample(call, how, input, output_size, scale_factors, out);
}

OPERATOR(upsample_bilinear2d, "aten.upsample_bilinear2d.vec", FLOATS, (TENSOR, input),
         (INTS_OR_NONE, output_size), (BOOL, align_corners), (FLOATS_OR_NONE, scale_factors),
         (RESULT, out)) {
  resizing how = {.filter = FILTER_LINEAR, .align_corners = align_corners};
  return upsample(call, how, input, output_size, scale_factors, out);
}

OPERATOR(upsample_bicubic2d, "aten.upsample_bicubic2d.vec", FLOATS, (TENSOR, input),
         (INTS_OR_NONE, output_size), (BOOL, align_corners), (FLOATS_OR_NONE, scale_factors),
         (RESULT, out)) {
  resizing how = {.filter = FILTER_CUBIC, .align_corners = align_corners};
  return upsample(call, how, input, output_size, scale_factors, out);
}

OPERATOR(upsample_nearest2d_sized, "aten.upsample_nearest2d.default", NEAREST_DTYPES,
         (TENSOR, self), (INTS, output_size), (SCALAR_OR_NONE, scales_h, NONE),
         (SCALAR_OR_NONE, scales_w, NONE), (RESULT, out)) {
  resizing how = {FILTER_NEAREST, false, {scalar_real(scales_h), scalar_real(scales_w)}};
  return upsample(call, how, self, output_size, (clops_floats){0}, out);
}

OPERATOR(upsample_bilinear2d_sized, "aten.upsample_bilinear2d.default", FLOATS, (TENSOR, self),
         (INTS, output_size), (BOOL, align_corners), (SCALAR_OR_NONE, scales_h, NONE),
         (SCALAR_OR_NONE, scales_w, NONE), (RESULT, out)) {
  resizing how = {FILTER_LINEAR, align_corners, {scalar_real(scales_h), scalar_real(scales_w)}};
  return upsample(call, how, self, output_size, (clops_floats){0}, out);
}

OPERATOR(upsample_bicubic2d_sized, "aten.upsample_bicubic2d.default", FLOATS, (TENSOR, self),
         (INTS, output_size), (BOOL, align_corners), (SCALAR_OR_NONE, scales_h, NONE),
         (SCALAR_OR_NONE, scales_w, NONE), (RESULT, out)) {
  resizing how = {FILTER_CUBIC, align_corners, {scalar_real(scales_h), scalar_real(scales_w)}};
  return upsample(call, how, self, output_size, (clops_floats){0}, out);
}

OPERATOR(upsample_nearest2d_backward, "aten.upsample_nearest2d_backward.default", NEAREST_DTYPES,
         (TENSOR, grad_output), (INTS, output_size), (INTS, input_size),
         (SCALAR_OR_NONE, scales_h, NONE), (SCALAR_OR_NONE, scales_w, NONE), (RESULT, grad_input)) {
  resizing how = {FILTER_NEAREST, false, {scalar_real(scales_h), scalar_real(scales_w)}};
  return upsample_backward(call, how, grad_output, output_size, input_size, (clops_floats){0},
                           grad_input);
}

OPERATOR(upsample_bilinear2d_backward, "aten.upsample_bilinear2d_backward.default", FLOATS,
         (TENSOR, grad_output), (INTS, output_size), (INTS, input_size), (BOOL, align_corners),
         (SCALAR_OR_NONE, scales_h, NONE), (SCALAR_OR_NONE, scales_w, NONE), (RESULT, grad_input)) {
  resizing how = {FILTER_LINEAR, align_corners, {scalar_real(scales_h), scalar_real(scales_w)}};
  return upsample_backward(call, how, grad_output, output_size, input_size, (clops_floats){0},
                           grad_input);
}

BY_NAME_OPERATOR(upsample_nearest2d_backward_vec, "aten.upsample_nearest2d_backward.vec",
                 NEAREST_DTYPES, (TENSOR, grad_output), (INTS_OR_NONE, output_size),
                 (INTS, input_size), (FLOATS_OR_NONE, scale_factors), (RESULT, grad_input)) {
  resizing how = {.filter = FILTER_NEAREST};
  return upsample_backward(call, how, grad_output, output_size, input_size, scale_factors,
                           grad_input);
}

BY_NAME_OPERATOR(upsample_bilinear2d_backward_vec, "aten.upsample_bilinear2d_backward.vec", FLOATS,
                 (TENSOR, grad_output), (INTS_OR_NONE, output_size), (INTS, input_size),
                 (BOOL, align_corners), (FLOATS_OR_NONE, scale_factors), (RESULT, grad_input)) {
  resizing how = {.filter = FILTER_LINEAR, .align_corners = align_corners};
  return upsample_backward(call, how, grad_output, output_size, input_size, scale_factors,
                           grad_input);
}

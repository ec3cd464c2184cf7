/* Layer norm, RMS norm and their gradients. */
#include "engines/rows/layer_norm.h"
#include "dispatch/operator.h"
#include "engines/map/copy.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Checks what both directions take. Sets the outer rank, and the layout of the statistics. */
static clops_status check_arguments(layer_norm *norm, clops_ints shape, const clops_tensor *bias,
                                    clops_tensor *statistics) {
  const clops_tensor *input = norm->input;
  REQUIRE(shape.count > 0, "normalized_shape is empty");
  norm->outer_rank = input->rank - (int)smaller((int64_t)shape.count, CLOPS_MAX_RANK + 1);
  REQUIRE(norm->outer_rank >= 0 &&
              !memcmp(input->shape + norm->outer_rank, shape.data, shape.count * sizeof(int64_t)),
          "the shape of input, %s, does not end in normalized_shape, %s", SHAPE_TEXT(input),
          INTS_TEXT(shape.data, shape.count));
  TRY(check_if_given("weight", norm->weight, shape, input->dtype));
  TRY(check_if_given("bias", bias, shape, input->dtype));
  clops_tensor kept = *input;
  for (int dim = norm->outer_rank; dim < kept.rank; dim++)
    kept.shape[dim] = 1;
  *statistics = layout_contiguous(dtype_computed_as(input->dtype), shape_of(&kept));
  return CLOPS_OK;
}

OPERATOR(native_layer_norm, "aten.native_layer_norm.default", FLOATS, (TENSOR, input),
         (INTS, normalized_shape), (TENSOR_OR_NONE, weight), (TENSOR_OR_NONE, bias), (FLOAT, eps),
         (RESULT, out), (RESULT, mean), (RESULT, rstd)) {
  layer_norm norm = {.input = input, .weight = weight, .mean = mean, .rstd = rstd};
  clops_tensor statistics;
  TRY(check_arguments(&norm, normalized_shape, bias, &statistics));
  TRY(call_result(call, out, layout_contiguous(input->dtype, shape_of(input))));
  TRY(call_result(call, mean, statistics));
  TRY(call_result(call, rstd, statistics));
  if (element_count(input) > 0)
    return layer_norm_forward(call, &norm, bias, eps, out);
  TRY(fill_tensor(call, mean, clops_float(0)));
  return fill_tensor(call, rstd, clops_float(NAN));
}

/* PyTorch takes a statistic of any shape, as long as it has one element for each row. */
static clops_status check_statistic(const char *name, const clops_tensor *given,
                                    const clops_tensor *layout) {
  REQUIRE(element_count(given) == element_count(layout),
          "%s has the shape %s, but input has %" PRId64 " rows", name, SHAPE_TEXT(given),
          element_count(layout));
  return check_dtype(name, given, layout->dtype);
}

/* Turns the layout of the statistics into a view of a given one. */
static clops_status view_statistic(op_call *call, const clops_tensor *given, clops_tensor *view) {
  if (same_shape(given, view)) {
    *view = *given;
    return CLOPS_OK;
  }
  clops_tensor contiguous;
  TRY(contiguous_input(call, given, &contiguous));
  view->buffer = contiguous.buffer;
  view->offset = contiguous.offset;
  return CLOPS_OK;
}

/* A NULL `mean` stands for RMS norm. `slots` has one for each flag of `output_mask`. */
static clops_status run_backward(op_call *call, layer_norm given, const clops_tensor *grad_out,
                                 clops_ints normalized_shape, const clops_tensor *bias,
                                 clops_ints output_mask, clops_tensor *const slots[]) {
  const clops_tensor *input = given.input;
  clops_tensor means, rstds;
  layer_norm norm = {
      .input = input, .weight = given.weight, .mean = given.mean ? &means : NULL, .rstd = &rstds};
  TRY(check_if_given("grad_out", grad_out, shape_of(input), input->dtype));
  TRY(check_arguments(&norm, normalized_shape, bias, &means));
  rstds = means;
  if (given.mean)
    TRY(check_statistic("mean", given.mean, &means));
  TRY(check_statistic("rstd", given.rstd, &rstds));
  size_t count = given.mean ? 3 : 2;
  REQUIRE(output_mask.count == count, "output_mask has %zu elements, not %zu", output_mask.count,
          count);

  const clops_tensor *sources[] = {input, given.weight, bias}, *gradients[3] = {NULL};
  for (size_t i = 0; i < count; i++) {
    if (!output_mask.data[i])
      continue;
    REQUIRE(sources[i], "output_mask asks for the gradient of %s, which is None",
            i == 1 ? "weight" : "bias");
    TRY(call_result(call, slots[i], layout_contiguous(input->dtype, shape_of(sources[i]))));
    gradients[i] = slots[i];
  }
  if (element_count(input) > 0 && (gradients[0] || gradients[1] || gradients[2])) {
    if (given.mean)
      TRY(view_statistic(call, given.mean, &means));
    TRY(view_statistic(call, given.rstd, &rstds));
    return layer_norm_backward(call, &norm, grad_out, gradients);
  }
  for (int i = 1; i < 3; i++)
    if (gradients[i])
      TRY(fill_tensor(call, gradients[i], clops_int(0)));
  return CLOPS_OK;
}

OPERATOR(native_layer_norm_backward, "aten.native_layer_norm_backward.default", FLOATS,
         (TENSOR, grad_out), (TENSOR, input), (INTS, normalized_shape), (TENSOR, mean),
         (TENSOR, rstd), (TENSOR_OR_NONE, weight), (TENSOR_OR_NONE, bias), (INTS, output_mask),
         (RESULT, grad_input), (RESULT, grad_weight), (RESULT, grad_bias)) {
  layer_norm norm = {.input = input, .weight = weight, .mean = mean, .rstd = rstd};
  return run_backward(call, norm, grad_out, normalized_shape, bias, output_mask,
                      (clops_tensor *[]){grad_input, grad_weight, grad_bias});
}

static double rms_epsilon(clops_scalar eps, clops_dtype dtype) {
  if (eps.kind != CLOPS_KIND_NONE)
    return scalar_real(eps);
  return dtype == CLOPS_F64 ? DBL_EPSILON : FLT_EPSILON;
}

OPERATOR(fused_rms_norm, "aten._fused_rms_norm.default", FLOATS, (TENSOR, input),
         (INTS, normalized_shape), (TENSOR_OR_NONE, weight), (SCALAR_OR_NONE, eps), (RESULT, out),
         (RESULT, rstd)) {
  layer_norm norm = {.input = input, .weight = weight, .rstd = rstd};
  clops_tensor statistics;
  TRY(check_arguments(&norm, normalized_shape, NULL, &statistics));
  TRY(call_result(call, out, layout_contiguous(input->dtype, shape_of(input))));
  TRY(call_result(call, rstd, statistics));
  if (element_count(input) == 0)
    return fill_tensor(call, rstd, clops_float(NAN));
  return layer_norm_forward(call, &norm, NULL, rms_epsilon(eps, input->dtype), out);
}

OPERATOR(fused_rms_norm_backward, "aten._fused_rms_norm_backward.default", FLOATS,
         (TENSOR, grad_out), (TENSOR, input), (INTS, normalized_shape), (TENSOR, rstd),
         (TENSOR_OR_NONE, weight), (INTS, output_mask), (RESULT, grad_input),
         (RESULT, grad_weight)) {
  layer_norm norm = {.input = input, .weight = weight, .rstd = rstd};
  return run_backward(call, norm, grad_out, normalized_shape, NULL, output_mask,
                      (clops_tensor *[]){grad_input, grad_weight, NULL});
}

OPERATOR(rms_norm, "aten.rms_norm.default", FLOATS, (TENSOR, input), (INTS, normalized_shape),
         (TENSOR_OR_NONE, weight, NONE), (SCALAR_OR_NONE, eps, NONE), (RESULT, out)) {
  /* The weight may have another dtype, as under autocast, but a kernel reads only one. */
  REQUIRE(!weight || dtype_in(weight->dtype, REALS), "weight is complex, but input is not");
  bool is_mixed = weight && weight->dtype != input->dtype;
  clops_dtype common = is_mixed ? dtype_computed_as(input->dtype) : input->dtype;
  clops_tensor wide_input = *input, wide_weight = weight ? *weight : *input, statistics, rstd;
  wide_input.dtype = wide_weight.dtype = common;
  layer_norm norm = {.input = &wide_input, .weight = weight ? &wide_weight : NULL, .rstd = &rstd};
  TRY(check_arguments(&norm, normalized_shape, NULL, &statistics));
  TRY(call_result(call, out, layout_contiguous(input->dtype, shape_of(input))));
  if (element_count(input) == 0)
    return CLOPS_OK;
  TRY(input_as(call, input, common, &wide_input));
  if (weight)
    TRY(input_as(call, weight, common, &wide_weight));
  TRY(call_temporary(call, statistics, &rstd));
  return layer_norm_forward(call, &norm, NULL, rms_epsilon(eps, input->dtype), out);
}

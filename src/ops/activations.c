/* Activation functions, each with its in-place form and its gradient. */
#include "ops/pointwise.h"

#include <string.h>

UNARY_OPERATOR(relu, "aten.relu.default", NUMBERS, "a < 0 ? 0 : a", PLAIN)
IN_PLACE_OPERATOR(relu_, "aten.relu_.default", NUMBERS, relu, (SELF, self))

POINTWISE_OPERATOR(threshold_backward, "aten.threshold_backward.default", NUMBERS, "b <= c ? 0 : a",
                   COEFFICIENTS | NARROW_NUMBERS | B_LEADS, (TENSOR, grad_output), (TENSOR, self),
                   (SCALAR, threshold))

POINTWISE_OPERATOR(leaky_relu, "aten.leaky_relu.default", FLOATS, "a > 0 ? a : a * b", COEFFICIENTS,
                   (TENSOR, self), (SCALAR, negative_slope, FLOAT(0.01)))
IN_PLACE_OPERATOR(leaky_relu_, "aten.leaky_relu_.default", FLOATS, leaky_relu, (SELF, self),
                  (SCALAR, negative_slope, FLOAT(0.01)))

/* A gradient can be found from the result only if that has the input's sign. */
static clops_status check_keeps_sign(const pointwise_form *form, int slope) {
  double value = scalar_real(form->inputs[slope]);
  REQUIRE(!(value < 0), "%s is %g, so the result does not tell the input's sign",
          form->names[slope], value);
  return CLOPS_OK;
}

static clops_status adapt_leaky_relu_backward(pointwise_form *form, const entry *arguments) {
  bool self_is_result = arguments[3].value.as.integer;
  return self_is_result ? check_keeps_sign(form, 2) : CLOPS_OK;
}

ADAPTED_OPERATOR(leaky_relu_backward, "aten.leaky_relu_backward.default", FLOATS,
                 "b > 0 ? a : a * c", COEFFICIENTS | B_LEADS, adapt_leaky_relu_backward,
                 (TENSOR, grad_output), (TENSOR, self), (SCALAR, negative_slope),
                 (BOOL, self_is_result))

POINTWISE_OPERATOR(elu, "aten.elu.default", FLOATS,
                   "choose(a > 0, a * c, exponential_minus_1(a * d) * (b * c))", COEFFICIENTS,
                   (TENSOR, self), (SCALAR, alpha, INT(1)), (SCALAR, scale, INT(1)),
                   (SCALAR, input_scale, INT(1)))

static clops_status adapt_elu_backward(pointwise_form *form, const entry *arguments) {
  bool is_result = arguments[4].value.as.integer;
  if (!is_result)
    return CLOPS_OK;
  form->expression = "a * (e <= 0 ? d * (e + b * c) : c)";
  return check_keeps_sign(form, 1);
}

ADAPTED_OPERATOR(elu_backward, "aten.elu_backward.default", FLOATS,
                 "a * choose(e <= 0, d * b * c * exponential(e * d), c)", COEFFICIENTS,
                 adapt_elu_backward, (TENSOR, grad_output), (SCALAR, alpha), (SCALAR, scale),
                 (SCALAR, input_scale), (BOOL, is_result), (TENSOR, self_or_result))

POINTWISE_OPERATOR(hardtanh, "aten.hardtanh.default", NUMBERS, "clamped(a, b, c)",
                   COEFFICIENTS | LOWER_BOUND | UPPER_BOUND, (TENSOR, self),
                   (SCALAR, min_val, INT(-1)), (SCALAR, max_val, INT(1)))
IN_PLACE_OPERATOR(hardtanh_, "aten.hardtanh_.default", NUMBERS, hardtanh, (SELF, self),
                  (SCALAR, min_val, INT(-1)), (SCALAR, max_val, INT(1)))

POINTWISE_OPERATOR(hardtanh_backward, "aten.hardtanh_backward.default", FLOATS,
                   "b <= c || b >= d ? 0 : a", COEFFICIENTS, (TENSOR, grad_output), (TENSOR, self),
                   (SCALAR, min_val), (SCALAR, max_val))

/* A gradient in grad_output, which is a, and the forward call's `saved` tensor, which is b. */
#define GRADIENT_OPERATOR(id, aten_name, expression, saved)                                        \
  POINTWISE_OPERATOR(id, aten_name, FLOATS, expression, PLAIN, (TENSOR, grad_output),              \
                     (TENSOR, saved))

UNARY_OPERATOR(hardsigmoid, "aten.hardsigmoid.default", FLOATS, "hard_sigmoid(a)", PLAIN)
GRADIENT_OPERATOR(hardsigmoid_backward, "aten.hardsigmoid_backward.default",
                  "fabs(b) < 3 ? a * ONE_SIXTH : 0", self)

UNARY_OPERATOR(hardswish, "aten.hardswish.default", FLOATS, "a * hard_sigmoid(a)", PLAIN)
IN_PLACE_OPERATOR(hardswish_, "aten.hardswish_.default", FLOATS, hardswish, (SELF, self))
GRADIENT_OPERATOR(hardswish_backward, "aten.hardswish_backward.default",
                  "choose(b <= -3, 0, a * choose(b < 3, (2 * b + 3) * ONE_SIXTH, 1))", self)

UNARY_OPERATOR(sigmoid, "aten.sigmoid.default", REALS, "sigmoid(a)", TO_FLOAT)
IN_PLACE_OPERATOR(sigmoid_, "aten.sigmoid_.default", FLOATS, sigmoid, (SELF, self))
GRADIENT_OPERATOR(sigmoid_backward, "aten.sigmoid_backward.default", "a * (1 - b) * b", output)

UNARY_OPERATOR(tanh, "aten.tanh.default", REALS, "hyperbolic_tangent(a)", TO_FLOAT)
GRADIENT_OPERATOR(tanh_backward, "aten.tanh_backward.default", "a * (1 - b * b)", output)

UNARY_OPERATOR(silu, "aten.silu.default", FLOATS, "a * sigmoid(a)", PLAIN)
IN_PLACE_OPERATOR(silu_, "aten.silu_.default", FLOATS, silu, (SELF, self))
GRADIENT_OPERATOR(silu_backward, "aten.silu_backward.default", "a * gated_slope(b, sigmoid(b), 1)",
                  self)

/* The string comes after the form's inputs. */
static clops_status approximate_by(const char *by_tanh, pointwise_form *form,
                                   const entry *arguments) {
  const char *approximate = arguments[form->count].value.as.string;
  if (strcmp(approximate, "none") == 0)
    return CLOPS_OK;
  REQUIRE(strcmp(approximate, "tanh") == 0,
          "approximate is \"%s\", but must be \"none\" or \"tanh\"", approximate);
  form->expression = by_tanh;
  return CLOPS_OK;
}

static clops_status adapt_gelu(pointwise_form *form, const entry *arguments) {
  return approximate_by("a * tanh_gelu_gate(a)", form, arguments);
}

static clops_status adapt_gelu_backward(pointwise_form *form, const entry *arguments) {
  return approximate_by("a * tanh_gelu_slope(b)", form, arguments);
}

ADAPTED_OPERATOR(gelu, "aten.gelu.default", FLOATS, "a * normal_distribution(a)", PLAIN, adapt_gelu,
                 (TENSOR, self), (STRING, approximate, STRING("none")))
ADAPTED_OPERATOR(gelu_backward, "aten.gelu_backward.default", FLOATS, "a * gelu_slope(b)", PLAIN,
                 adapt_gelu_backward, (TENSOR, grad_output), (TENSOR, self),
                 (STRING, approximate, STRING("none")))

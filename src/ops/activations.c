/* Activation functions, each with its in-place form and its gradient. */
#include "ops/pointwise.h"

#include <string.h>

UNARY_OPERATOR(relu, "aten.relu.default", NUMBERS, "a < 0 ? 0 : a", PLAIN)
IN_PLACE_OPERATOR(relu_, "aten.relu_.default", NUMBERS, relu, (SELF, self))

/* Here and in leaky_relu_backward, self comes first because the result follows its strides. */
OPERATOR(threshold_backward, "aten.threshold_backward.default", NUMBERS, (TENSOR, grad_output),
         (TENSOR, self), (SCALAR, threshold), (RESULT, out)) {
  return POINTWISE(call, "a <= c ? 0 : b", COEFFICIENTS | NARROW_NUMBERS, out, NAMED(self),
                   NAMED(grad_output), NAMED(threshold));
}

POINTWISE_OPERATOR(leaky_relu, "aten.leaky_relu.default", FLOATS, "a > 0 ? a : a * b", COEFFICIENTS,
                   (TENSOR, self), (SCALAR, negative_slope, FLOAT(0.01)))
IN_PLACE_OPERATOR(leaky_relu_, "aten.leaky_relu_.default", FLOATS, leaky_relu, (SELF, self),
                  (SCALAR, negative_slope, FLOAT(0.01)))

OPERATOR(leaky_relu_backward, "aten.leaky_relu_backward.default", FLOATS, (TENSOR, grad_output),
         (TENSOR, self), (SCALAR, negative_slope), (BOOL, self_is_result), (RESULT, out)) {
  REQUIRE(!(self_is_result && scalar_real(negative_slope) < 0),
          "negative_slope is %g, so the result does not tell the input's sign",
          scalar_real(negative_slope));
  return POINTWISE(call, "a > 0 ? b : b * c", COEFFICIENTS, out, NAMED(self), NAMED(grad_output),
                   NAMED(negative_slope));
}

POINTWISE_OPERATOR(elu, "aten.elu.default", FLOATS,
                   "choose(a > 0, a * c, exponential_minus_1(a * d) * (b * c))", COEFFICIENTS,
                   (TENSOR, self), (SCALAR, alpha, INT(1)), (SCALAR, scale, INT(1)),
                   (SCALAR, input_scale, INT(1)))

OPERATOR(elu_backward, "aten.elu_backward.default", FLOATS, (TENSOR, grad_output), (SCALAR, alpha),
         (SCALAR, scale), (SCALAR, input_scale), (BOOL, is_result), (TENSOR, self_or_result),
         (RESULT, out)) {
  REQUIRE(!(is_result && scalar_real(alpha) < 0),
          "alpha is %g, so the result does not tell the input's sign", scalar_real(alpha));
  const char *expression = is_result ? "a * (b <= 0 ? e * (b + c * d) : d)"
                                     : "a * choose(b <= 0, e * c * d * exponential(b * e), d)";
  return POINTWISE(call, expression, COEFFICIENTS, out, NAMED(grad_output), NAMED(self_or_result),
                   NAMED(alpha), NAMED(scale), NAMED(input_scale));
}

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

static clops_status parse_approximation(const char *approximate, bool *by_tanh) {
  *by_tanh = strcmp(approximate, "tanh") == 0;
  REQUIRE(*by_tanh || strcmp(approximate, "none") == 0,
          "approximate is \"%s\", but must be \"none\" or \"tanh\"", approximate);
  return CLOPS_OK;
}

OPERATOR(gelu, "aten.gelu.default", FLOATS, (TENSOR, self), (STRING, approximate, STRING("none")),
         (RESULT, out)) {
  bool by_tanh = false;
  TRY(parse_approximation(approximate, &by_tanh));
  return POINTWISE(call, by_tanh ? "a * tanh_gelu_gate(a)" : "a * normal_distribution(a)", PLAIN,
                   out, NAMED(self));
}

OPERATOR(gelu_backward, "aten.gelu_backward.default", FLOATS, (TENSOR, grad_output), (TENSOR, self),
         (STRING, approximate, STRING("none")), (RESULT, out)) {
  bool by_tanh = false;
  TRY(parse_approximation(approximate, &by_tanh));
  return POINTWISE(call, by_tanh ? "a * tanh_gelu_slope(b)" : "a * gelu_slope(b)", PLAIN, out,
                   NAMED(grad_output), NAMED(self));
}

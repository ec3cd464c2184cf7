/* References of activation functions and their gradients. */
#include "reference/pointwise.h"

#include <string.h>

#define PI 3.14159265358979323846

POINTWISE_REFERENCE(relu, "aten.relu.default", "self", greater_of(a, 0), a > 0 ? a : 0,
                    EXACT | NO_BOOLEANS)
POINTWISE_REFERENCE(relu_, "aten.relu_.default", "self", greater_of(a, 0), a > 0 ? a : 0,
                    EXACT | NO_BOOLEANS)
POINTWISE_REFERENCE(threshold_backward, "aten.threshold_backward.default",
                    "grad_output self; threshold", b <= c ? 0 : a, b <= c ? 0 : a,
                    EXACT | NO_BOOLEANS | NARROW_SCALARS | SCALARS_FIT)

/* With a negative factor, a result does not tell on which side of 0 the input was. */
static bool check_invertible(reference_call *call) {
  bool from_result = flag_argument(call, "self_is_result") || flag_argument(call, "is_result");
  bool flips = real_argument(call, "negative_slope") < 0 || real_argument(call, "alpha") < 0;
  return !(from_result && flips) || refuse_call(call, "the result does not determine the slope");
}

FLOAT_REFERENCE(leaky_relu, "aten.leaky_relu.default", "self; negative_slope", a > 0 ? a : a * b,
                SCALARS_FIT)
FLOAT_REFERENCE(leaky_relu_, "aten.leaky_relu_.default", "self; negative_slope", a > 0 ? a : a * b,
                SCALARS_FIT)
FLOAT_REFERENCE(leaky_relu_backward, "aten.leaky_relu_backward.default",
                "grad_output self; negative_slope", b > 0 ? a : a * c, SCALARS_FIT,
                .setup = check_invertible)

static double elu_slope(const reference_call *call, double x, double alpha, double scale,
                        double input_scale) {
  if (x > 0 || isnan(x))
    return scale;
  double exponential =
      flag_argument(call, "is_result") ? x + scale * alpha : scale * alpha * exp(x * input_scale);
  return input_scale * exponential;
}

FLOAT_REFERENCE(elu, "aten.elu.default", "self; alpha scale input_scale",
                (a > 0 ? a : b * expm1(a * d)) * c, SCALARS_FIT)
FLOAT_REFERENCE(elu_backward, "aten.elu_backward.default",
                "grad_output self_or_result; alpha scale input_scale",
                elu_slope(call, b, c, d, e) * a, CANCELS | SCALARS_FIT, .setup = check_invertible)

#define HARDTANH_REFERENCE(identifier, aten_name)                                                  \
  POINTWISE_REFERENCE(identifier, aten_name, "self; min_val max_val",                              \
                      lesser_of(greater_of(a, b), c), integer_clamp(a, b, c),                      \
                      EXACT | NO_BOOLEANS | SCALARS_FIT | BOUNDS)

HARDTANH_REFERENCE(hardtanh, "aten.hardtanh.default")
HARDTANH_REFERENCE(hardtanh_, "aten.hardtanh_.default")
FLOAT_REFERENCE(hardtanh_backward, "aten.hardtanh_backward.default",
                "grad_output self; min_val max_val", b <= c || b >= d ? 0 : a, EXACT | SCALARS_FIT)

static double hard_sigmoid(double x) {
  return x <= -3 ? 0 : x >= 3 ? 1 : (x + 3) / 6;
}

FLOAT_REFERENCE(hardsigmoid, "aten.hardsigmoid.default", "self", hard_sigmoid(a), ROUNDS)
FLOAT_REFERENCE(hardsigmoid_backward, "aten.hardsigmoid_backward.default", "grad_output self",
                b > -3 && b < 3 ? a / 6 : 0, ROUNDS)
FLOAT_REFERENCE(hardswish, "aten.hardswish.default", "self", hard_sigmoid(a) * a, ROUNDS)
FLOAT_REFERENCE(hardswish_, "aten.hardswish_.default", "self", hard_sigmoid(a) * a, ROUNDS)
FLOAT_REFERENCE(hardswish_backward, "aten.hardswish_backward.default", "grad_output self",
                b <= -3 ? 0 : (b < 3 ? b / 3 + 0.5 : 1) * a, CANCELS)

static double logistic(double x) {
  return 1 / (1 + exp(-x));
}

FLOAT_REFERENCE(sigmoid, "aten.sigmoid.default", "self", logistic(a), TO_FLOAT)
FLOAT_REFERENCE(sigmoid_, "aten.sigmoid_.default", "self", logistic(a), TO_FLOAT)
FLOAT_REFERENCE(sigmoid_backward, "aten.sigmoid_backward.default", "grad_output output",
                (1 - b) * b * a, ROUNDS)
FLOAT_REFERENCE(tanh, "aten.tanh.default", "self", tanh(a), TO_FLOAT)
FLOAT_REFERENCE(tanh_backward, "aten.tanh_backward.default", "grad_output output", (1 - b * b) * a,
                CANCELS)
FLOAT_REFERENCE(silu, "aten.silu.default", "self", logistic(a) * a, ROUNDS)
FLOAT_REFERENCE(silu_, "aten.silu_.default", "self", logistic(a) * a, ROUNDS)
FLOAT_REFERENCE(silu_backward, "aten.silu_backward.default", "grad_output self",
                (logistic(b) + b * logistic(b) * logistic(-b)) * a, CANCELS)

static bool approximates_by(const reference_call *call, const char *name) {
  return strcmp(value_argument(call, "approximate").as.string, name) == 0;
}

static bool check_approximation(reference_call *call) {
  return approximates_by(call, "none") || approximates_by(call, "tanh") ||
         refuse_call(call, "approximate must be none or tanh");
}

static double gelu_tanh(double x) {
  return tanh(sqrt(2 / PI) * (x + 0.044715 * x * x * x));
}

static double gelu_gate(const reference_call *call, double x) {
  return (1 + (approximates_by(call, "tanh") ? gelu_tanh(x) : erf(x / sqrt(2)))) / 2;
}

static double gelu_gate_slope(const reference_call *call, double x) {
  if (approximates_by(call, "none"))
    return exp(-x * x / 2) / sqrt(2 * PI);
  return (1 - gelu_tanh(x) * gelu_tanh(x)) * sqrt(2 / PI) * (1 + 3 * 0.044715 * x * x) / 2;
}

FLOAT_REFERENCE(gelu, "aten.gelu.default", "self", gelu_gate(call, a) * a, CANCELS,
                .setup = check_approximation)
FLOAT_REFERENCE(gelu_backward, "aten.gelu_backward.default", "grad_output self",
                (gelu_gate(call, b) + b * gelu_gate_slope(call, b)) * a, CANCELS,
                .setup = check_approximation)

/* Pointwise arithmetic. */
#include "ops/pointwise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

POINTWISE_OPERATOR(add, "aten.add.Tensor", REALS, "a + (modular)b * c", ALPHA, (TENSOR, self),
                   (OPERAND, other), (SCALAR, alpha, INT(1)))
POINTWISE_OPERATOR(add_scalar, "aten.add.Scalar", REALS, "a + (modular)b * c", ALPHA,
                   (TENSOR, self), (SCALAR, other), (SCALAR, alpha, INT(1)))
IN_PLACE_OPERATOR(add_, "aten.add_.Tensor", REALS, add, (SELF, self), (OPERAND, other),
                  (SCALAR, alpha, INT(1)))
POINTWISE_OPERATOR(sub, "aten.sub.Tensor", NUMBERS, "a - (modular)b * c", ALPHA | SUBTRACTS,
                   (TENSOR, self), (OPERAND, other), (SCALAR, alpha, INT(1)))
POINTWISE_OPERATOR(rsub_scalar, "aten.rsub.Scalar", NUMBERS, "b - (modular)a * c",
                   ALPHA | SUBTRACTS, (TENSOR, self), (SCALAR, other), (SCALAR, alpha, INT(1)))

BINARY_OPERATOR(mul, "aten.mul.Tensor", REALS, "(modular)a * b", PLAIN, OPERAND)
BINARY_OPERATOR(mul_scalar, "aten.mul.Scalar", REALS, "(modular)a * b", PLAIN, SCALAR)
IN_PLACE_OPERATOR(mul_, "aten.mul_.Tensor", REALS, mul, (SELF, self), (OPERAND, other))
POINTWISE_OPERATOR(addcmul, "aten.addcmul.default", REALS, "a + (modular)b * c * d",
                   COEFFICIENTS | NO_BOOLS, (TENSOR, self), (TENSOR, tensor1), (TENSOR, tensor2),
                   (SCALAR, value, INT(1)))

OPERATOR(addcdiv, "aten.addcdiv.default", REALS, (TENSOR, self), (TENSOR, tensor1),
         (TENSOR, tensor2), (SCALAR, value, INT(1)), (RESULT, out)) {
  REQUIRE(dtype_in(tensor1->dtype, FLOATS) || dtype_in(tensor2->dtype, FLOATS),
          "tensor1 is %s and tensor2 %s, but one must be floating-point",
          clops_dtype_name(tensor1->dtype), clops_dtype_name(tensor2->dtype));
  return POINTWISE(call, "a + QUOTIENT(b, c) * d", COEFFICIENTS, out, NAMED(self), NAMED(tensor1),
                   NAMED(tensor2), NAMED(value));
}

static clops_status interpolate(op_call *call, const clops_tensor *self, const clops_tensor *end,
                                clops_value weight, clops_tensor *out) {
  TRY(check_dtype("end", end, self->dtype));
  if (weight.kind == CLOPS_KIND_TENSOR && weight.as.tensor->rank > 0)
    TRY(check_dtype("weight", weight.as.tensor, self->dtype));
  return POINTWISE(call, "interpolated(a, b, c)", COEFFICIENTS, out, NAMED(self), NAMED(end),
                   NAMED(weight));
}

OPERATOR(lerp, "aten.lerp.Tensor", FLOATS, (TENSOR, self), (TENSOR, end), (OPERAND, weight),
         (RESULT, out)) {
  return interpolate(call, self, end, weight, out);
}

OPERATOR(lerp_scalar, "aten.lerp.Scalar", FLOATS, (TENSOR, self), (TENSOR, end), (SCALAR, weight),
         (RESULT, out)) {
  return interpolate(call, self, end, weight, out);
}

UNARY_OPERATOR(neg, "aten.neg.default", NUMBERS, "-(modular)a", PLAIN)
UNARY_OPERATOR(abs, "aten.abs.default", REALS, "IF_FLOAT(fabs(a), a < 0 ? -(modular)a : a)", PLAIN)
UNARY_OPERATOR(sgn, "aten.sgn.default", REALS, "(real)(a > 0) - (real)(a < 0)", PLAIN)
UNARY_OPERATOR(sign, "aten.sign.default", REALS, "(real)(a > 0) - (real)(a < 0)", PLAIN)
UNARY_OPERATOR(floor, "aten.floor.default", NUMBERS, "IF_FLOAT(floor(a), a)", PLAIN)
UNARY_OPERATOR(ceil, "aten.ceil.default", NUMBERS, "IF_FLOAT(ceil(a), a)", PLAIN)
UNARY_OPERATOR(trunc, "aten.trunc.default", NUMBERS, "IF_FLOAT(trunc(a), a)", PLAIN)
UNARY_OPERATOR(round, "aten.round.default", NUMBERS, "IF_FLOAT(rint(a), a)", PLAIN)

/*
 * CUDA multiplies by a number's reciprocal, which can miss the quotient: 41 / 41 is not 1 then. It
 * serves where it is exact. For 16 bits so does its sum of two parts, which are both of its sign so
 * that zeros and infinities come through.
 */
static clops_status divide(op_call *call, const clops_tensor *self, clops_value other,
                           unsigned rules, clops_tensor *out) {
  if (other.kind != CLOPS_KIND_TENSOR) {
    double divisor = self->dtype == CLOPS_F64 ? scalar_real(other) : (float)scalar_real(other);
    int exponent = 0;
    bool is_exact = fabs(frexp(divisor, &exponent)) == 0.5;
    bool is_moderate = isnormal(divisor) && abs(exponent) < 64;
    clops_scalar high = clops_float(1 / divisor);
    if (is_moderate && is_exact)
      return POINTWISE(call, mul_expression, rules, out, NAMED(self), NAMED(high));
    if (is_moderate && dtype_in(self->dtype, HALVES)) {
      high = clops_float(nextafterf((float)(1 / divisor), 0));
      clops_scalar low = clops_float(1 / divisor - high.as.real);
      return POINTWISE(call, "fma(a, b, a * c)", rules, out, NAMED(self), NAMED(high), NAMED(low));
    }
  }
  return POINTWISE(call, "QUOTIENT(a, b)", rules | TO_FLOAT, out, NAMED(self), NAMED(other));
}

OPERATOR(div, "aten.div.Tensor", REALS, (TENSOR, self), (OPERAND, other), (RESULT, out)) {
  return divide(call, self, other, PLAIN, out);
}

OPERATOR(div_scalar, "aten.div.Scalar", REALS, (TENSOR, self), (SCALAR, other), (RESULT, out)) {
  return divide(call, self, other, PLAIN, out);
}

OPERATOR(div_, "aten.div_.Tensor", FLOATS, (SELF, self), (OPERAND, other)) {
  return divide(call, self, other, IN_PLACE, NULL);
}

BINARY_OPERATOR(floor_divide, "aten.floor_divide.default", REALS, "floored_quotient(a, b)",
                DIVIDES | NO_BOOLS, OPERAND)

OPERATOR(div_mode, "aten.div.Tensor_mode", REALS, (TENSOR, self), (OPERAND, other),
         (STRING_OR_NONE, rounding_mode, NONE), (RESULT, out)) {
  if (!rounding_mode)
    return divide(call, self, other, PLAIN, out);
  bool floors = strcmp(rounding_mode, "floor") == 0;
  REQUIRE(floors || strcmp(rounding_mode, "trunc") == 0,
          "rounding_mode is \"%s\", but must be None, \"trunc\" or \"floor\"", rounding_mode);
  return POINTWISE(call, floors ? floor_divide_expression : "truncated_quotient(a, b)",
                   floor_divide_rules, out, NAMED(self), NAMED(other));
}

BINARY_OPERATOR(remainder, "aten.remainder.Tensor", REALS, "floored_remainder(a, b)",
                DIVIDES | NO_BOOLS | NARROW_NUMBERS, OPERAND)
BINARY_OPERATOR(remainder_scalar, "aten.remainder.Scalar", REALS, "floored_remainder(a, b)",
                DIVIDES | NO_BOOLS | NARROW_NUMBERS, SCALAR)
BINARY_OPERATOR(fmod, "aten.fmod.Tensor", REALS, "truncated_remainder(a, b)",
                DIVIDES | NO_BOOLS | NARROW_NUMBERS, OPERAND)
BINARY_OPERATOR(fmod_scalar, "aten.fmod.Scalar", REALS, "truncated_remainder(a, b)",
                DIVIDES | NO_BOOLS | NARROW_NUMBERS, SCALAR)

OPERATOR(mse_loss_backward, "aten.mse_loss_backward.default", FLOATS, (TENSOR, grad_output),
         (TENSOR, self), (TENSOR, target), (INT, reduction), (RESULT, out)) {
  enum { MEAN = 1 };
  TRY(check_dtype("grad_output", grad_output, self->dtype));
  TRY(check_dtype("target", target, self->dtype));
  clops_scalar factor = clops_float(2 / (reduction == MEAN ? (double)element_count(self) : 1));
  return POINTWISE(call, "d * (b - c) * a", ROW_MAJOR, out, NAMED(grad_output), NAMED(self),
                   NAMED(target), NAMED(factor));
}

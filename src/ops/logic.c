/* Pointwise comparisons, tests, and logical and bitwise operators. */
#include "ops/pointwise.h"

BINARY_OPERATOR(eq, "aten.eq.Tensor", REALS, "a == b", COMPARES, TENSOR)
BINARY_OPERATOR(lt, "aten.lt.Tensor", REALS, "a < b", COMPARES, TENSOR)
BINARY_OPERATOR(gt, "aten.gt.Tensor", REALS, "a > b", COMPARES, TENSOR)
BINARY_OPERATOR(eq_scalar, "aten.eq.Scalar", REALS, "a == b", COMPARES, SCALAR)
BINARY_OPERATOR(ne_scalar, "aten.ne.Scalar", REALS, "a != b", COMPARES, SCALAR)
BINARY_OPERATOR(lt_scalar, "aten.lt.Scalar", REALS, "a < b", COMPARES, SCALAR)
BINARY_OPERATOR(le_scalar, "aten.le.Scalar", REALS, "a <= b", COMPARES, SCALAR)
BINARY_OPERATOR(gt_scalar, "aten.gt.Scalar", REALS, "a > b", COMPARES, SCALAR)
BINARY_OPERATOR(ge_scalar, "aten.ge.Scalar", REALS, "a >= b", COMPARES, SCALAR)

UNARY_OPERATOR(isnan, "aten.isnan.default", REALS, "a != a", TO_BOOL)
UNARY_OPERATOR(isinf, "aten.isinf.default", REALS, "IF_FLOAT(isinf(a), 0)", TO_BOOL)

OPERATOR(logical_and_, "aten.logical_and_.default", REALS, (SELF, self), (TENSOR, other)) {
  return POINTWISE(call, "a != 0 && b != 0", TO_BOOL | IN_PLACE, NULL, NAMED(self), NAMED(other));
}

BINARY_OPERATOR(bitwise_and, "aten.bitwise_and.Tensor", BOOLS | INTEGERS, "a & b", NO_FLOATS,
                TENSOR)
BINARY_OPERATOR(bitwise_xor, "aten.bitwise_xor.Tensor", BOOLS | INTEGERS, "a ^ b", NO_FLOATS,
                TENSOR)
UNARY_OPERATOR(bitwise_not, "aten.bitwise_not.default", BOOLS | INTEGERS,
               "SAME_DTYPE(COMMON, b8) ? !a : ~a", PLAIN)

/* References of pointwise comparisons, tests, and logical and bitwise operators. */
#include "reference/pointwise.h"

#define TEST_REFERENCE(identifier, aten_name, test)                                                \
  POINTWISE_REFERENCE(identifier, aten_name, "self other", test, test, TO_BOOLEAN | NARROW_SCALARS)

TEST_REFERENCE(eq, "aten.eq.Tensor", a == b)
TEST_REFERENCE(ne, "aten.ne.Tensor", a != b)
TEST_REFERENCE(lt, "aten.lt.Tensor", a < b)
TEST_REFERENCE(le, "aten.le.Tensor", a <= b)
TEST_REFERENCE(gt, "aten.gt.Tensor", a > b)
TEST_REFERENCE(ge, "aten.ge.Tensor", a >= b)
TEST_REFERENCE(eq_scalar, "aten.eq.Scalar", a == b)
TEST_REFERENCE(ne_scalar, "aten.ne.Scalar", a != b)
TEST_REFERENCE(lt_scalar, "aten.lt.Scalar", a < b)
TEST_REFERENCE(le_scalar, "aten.le.Scalar", a <= b)
TEST_REFERENCE(gt_scalar, "aten.gt.Scalar", a > b)
TEST_REFERENCE(ge_scalar, "aten.ge.Scalar", a >= b)
TEST_REFERENCE(logical_and, "aten.logical_and.default", a != 0 && b != 0)
TEST_REFERENCE(logical_and_, "aten.logical_and_.default", a != 0 && b != 0)
TEST_REFERENCE(logical_or, "aten.logical_or.default", a != 0 || b != 0)
TEST_REFERENCE(logical_xor, "aten.logical_xor.default", (a == 0) != (b == 0))
POINTWISE_REFERENCE(logical_not, "aten.logical_not.default", "self", a == 0, a == 0, TO_BOOLEAN)

POINTWISE_REFERENCE(isnan, "aten.isnan.default", "self", isnan(a) != 0, 0, TO_BOOLEAN)
POINTWISE_REFERENCE(isinf, "aten.isinf.default", "self", isinf(a) != 0, 0, TO_BOOLEAN)
POINTWISE_REFERENCE(isposinf, "aten.isposinf.default", "self", a == INFINITY, 0, TO_BOOLEAN)
POINTWISE_REFERENCE(isneginf, "aten.isneginf.default", "self", a == -INFINITY, 0, TO_BOOLEAN)
POINTWISE_REFERENCE(signbit, "aten.signbit.default", "self", signbit(a) != 0, a < 0, TO_BOOLEAN)

INTEGER_REFERENCE(bitwise_and, "aten.bitwise_and.Tensor", "self other", (a & b), EXACT)
INTEGER_REFERENCE(bitwise_or, "aten.bitwise_or.Tensor", "self other", a | b, EXACT)
INTEGER_REFERENCE(bitwise_xor, "aten.bitwise_xor.Tensor", "self other", a ^ b, EXACT)
INTEGER_REFERENCE(bitwise_and_scalar, "aten.bitwise_and.Scalar", "self other", (a & b), EXACT)
INTEGER_REFERENCE(bitwise_or_scalar, "aten.bitwise_or.Scalar", "self other", a | b, EXACT)
INTEGER_REFERENCE(bitwise_xor_scalar, "aten.bitwise_xor.Scalar", "self other", a ^ b, EXACT)
INTEGER_REFERENCE(bitwise_not, "aten.bitwise_not.default", "self",
                  tensor_argument(call, "self")->dtype == CLOPS_B8 ? !a : ~a, EXACT)

/* A negative shift moves every bit out, as one by the width does. */
static int64_t shifted(int64_t value, int64_t bits, bool left) {
  for (int64_t step = 0; step < (bits < 0 || bits > 64 ? 64 : bits); step++)
    value = left ? wrapping_add(value, value) : (value - (value & 1)) / 2;
  return value;
}

INTEGER_REFERENCE(bitwise_left_shift, "aten.bitwise_left_shift.Tensor", "self other",
                  shifted(a, b, true), NO_BOOLEANS)
INTEGER_REFERENCE(bitwise_right_shift, "aten.bitwise_right_shift.Tensor", "self other",
                  shifted(a, b, false), NO_BOOLEANS)

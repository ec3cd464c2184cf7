/* References of pointwise comparisons, tests, and logical and bitwise operators. */
#include "reference/pointwise.h"

#define TEST_REFERENCE(identifier, aten_name, test)                                                \
  POINTWISE_REFERENCE(identifier, aten_name, "self other", test, test, TO_BOOLEAN | NARROW_SCALARS)

TEST_REFERENCE(eq, "aten.eq.Tensor", a == b)
TEST_REFERENCE(lt, "aten.lt.Tensor", a < b)
TEST_REFERENCE(gt, "aten.gt.Tensor", a > b)
TEST_REFERENCE(eq_scalar, "aten.eq.Scalar", a == b)
TEST_REFERENCE(ne_scalar, "aten.ne.Scalar", a != b)
TEST_REFERENCE(lt_scalar, "aten.lt.Scalar", a < b)
TEST_REFERENCE(le_scalar, "aten.le.Scalar", a <= b)
TEST_REFERENCE(gt_scalar, "aten.gt.Scalar", a > b)
TEST_REFERENCE(ge_scalar, "aten.ge.Scalar", a >= b)
TEST_REFERENCE(logical_and_, "aten.logical_and_.default", a != 0 && b != 0)

POINTWISE_REFERENCE(isnan, "aten.isnan.default", "self", isnan(a) != 0, 0, TO_BOOLEAN)
POINTWISE_REFERENCE(isinf, "aten.isinf.default", "self", isinf(a) != 0, 0, TO_BOOLEAN)

INTEGER_REFERENCE(bitwise_and, "aten.bitwise_and.Tensor", "self other", (a & b))
INTEGER_REFERENCE(bitwise_xor, "aten.bitwise_xor.Tensor", "self other", a ^ b)
INTEGER_REFERENCE(bitwise_not, "aten.bitwise_not.default", "self",
                  tensor_argument(call, "self")->dtype == CLOPS_B8 ? !a : ~a)

/* References of pointwise arithmetic. */
#include "reference/pointwise.h"

POINTWISE_REFERENCE(mul, "aten.mul.Tensor", "self other", (a * b), wrapping_multiply(a, b), ROUNDS)
POINTWISE_REFERENCE(mul_scalar, "aten.mul.Scalar", "self other", (a * b), wrapping_multiply(a, b),
                    ROUNDS)

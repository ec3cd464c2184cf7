/*
 * Pointwise comparisons, and logical and bitwise operators. Operands broadcast. Comparisons give
 * b8, after both sides are rounded or wrapped to the promoted dtype: an f16 0.1 equals the number
 * 0.1.
 */
#ifndef CLOPS_OPS_LOGIC_H
#define CLOPS_OPS_LOGIC_H

#include <clops/operator.h>

/** aten.eq.Tensor: self == other. */
CLOPS_API clops_status clops_eq(clops_context *context, const clops_tensor *self,
                                const clops_tensor *other, clops_tensor *out);

/** aten.ne.Tensor: self != other. */
CLOPS_API clops_status clops_ne(clops_context *context, const clops_tensor *self,
                                const clops_tensor *other, clops_tensor *out);

/** aten.lt.Tensor: self < other. */
CLOPS_API clops_status clops_lt(clops_context *context, const clops_tensor *self,
                                const clops_tensor *other, clops_tensor *out);

/** aten.le.Tensor: self <= other. */
CLOPS_API clops_status clops_le(clops_context *context, const clops_tensor *self,
                                const clops_tensor *other, clops_tensor *out);

/** aten.gt.Tensor: self > other. */
CLOPS_API clops_status clops_gt(clops_context *context, const clops_tensor *self,
                                const clops_tensor *other, clops_tensor *out);

/** aten.ge.Tensor: self >= other. */
CLOPS_API clops_status clops_ge(clops_context *context, const clops_tensor *self,
                                const clops_tensor *other, clops_tensor *out);

/** aten.eq.Scalar: self == other. */
CLOPS_API clops_status clops_eq_scalar(clops_context *context, const clops_tensor *self,
                                       clops_scalar other, clops_tensor *out);

/** aten.ne.Scalar: self != other. */
CLOPS_API clops_status clops_ne_scalar(clops_context *context, const clops_tensor *self,
                                       clops_scalar other, clops_tensor *out);

/** aten.lt.Scalar: self < other. */
CLOPS_API clops_status clops_lt_scalar(clops_context *context, const clops_tensor *self,
                                       clops_scalar other, clops_tensor *out);

/** aten.le.Scalar: self <= other. */
CLOPS_API clops_status clops_le_scalar(clops_context *context, const clops_tensor *self,
                                       clops_scalar other, clops_tensor *out);

/** aten.gt.Scalar: self > other. */
CLOPS_API clops_status clops_gt_scalar(clops_context *context, const clops_tensor *self,
                                       clops_scalar other, clops_tensor *out);

/** aten.ge.Scalar: self >= other. */
CLOPS_API clops_status clops_ge_scalar(clops_context *context, const clops_tensor *self,
                                       clops_scalar other, clops_tensor *out);

/** aten.isnan.default: whether an element is NaN. */
CLOPS_API clops_status clops_isnan(clops_context *context, const clops_tensor *self,
                                   clops_tensor *out);

/** aten.isinf.default: whether an element is infinite. */
CLOPS_API clops_status clops_isinf(clops_context *context, const clops_tensor *self,
                                   clops_tensor *out);

/** aten.isposinf.default: whether it is +inf. */
CLOPS_API clops_status clops_isposinf(clops_context *context, const clops_tensor *self,
                                      clops_tensor *out);

/** aten.isneginf.default: whether it is -inf. */
CLOPS_API clops_status clops_isneginf(clops_context *context, const clops_tensor *self,
                                      clops_tensor *out);

/** aten.signbit.default: whether it is negative, or -0. */
CLOPS_API clops_status clops_signbit(clops_context *context, const clops_tensor *self,
                                     clops_tensor *out);

/** aten.logical_and.default: whether neither is 0. */
CLOPS_API clops_status clops_logical_and(clops_context *context, const clops_tensor *self,
                                         const clops_tensor *other, clops_tensor *out);

/** aten.logical_and_.default: `self` becomes 1 where neither is 0, else 0. */
CLOPS_API clops_status clops_logical_and_(clops_context *context, const clops_tensor *self,
                                          const clops_tensor *other);

/** aten.logical_or.default: whether either is not 0. */
CLOPS_API clops_status clops_logical_or(clops_context *context, const clops_tensor *self,
                                        const clops_tensor *other, clops_tensor *out);

/** aten.logical_xor.default: whether exactly one is not 0. */
CLOPS_API clops_status clops_logical_xor(clops_context *context, const clops_tensor *self,
                                         const clops_tensor *other, clops_tensor *out);

/** aten.logical_not.default: whether an element is 0. */
CLOPS_API clops_status clops_logical_not(clops_context *context, const clops_tensor *self,
                                         clops_tensor *out);

/** aten.bitwise_and.Tensor: self & other, of integers or booleans. */
CLOPS_API clops_status clops_bitwise_and(clops_context *context, const clops_tensor *self,
                                         const clops_tensor *other, clops_tensor *out);

/** aten.bitwise_or.Tensor: self | other, of integers or booleans. */
CLOPS_API clops_status clops_bitwise_or(clops_context *context, const clops_tensor *self,
                                        const clops_tensor *other, clops_tensor *out);

/** aten.bitwise_xor.Tensor: self ^ other, of integers or booleans. */
CLOPS_API clops_status clops_bitwise_xor(clops_context *context, const clops_tensor *self,
                                         const clops_tensor *other, clops_tensor *out);

/** aten.bitwise_and.Scalar: self & other. */
CLOPS_API clops_status clops_bitwise_and_scalar(clops_context *context, const clops_tensor *self,
                                                clops_scalar other, clops_tensor *out);

/** aten.bitwise_or.Scalar: self | other. */
CLOPS_API clops_status clops_bitwise_or_scalar(clops_context *context, const clops_tensor *self,
                                               clops_scalar other, clops_tensor *out);

/** aten.bitwise_xor.Scalar: self ^ other. */
CLOPS_API clops_status clops_bitwise_xor_scalar(clops_context *context, const clops_tensor *self,
                                                clops_scalar other, clops_tensor *out);

/** aten.bitwise_not.default: ~self of integers, and !self of booleans. */
CLOPS_API clops_status clops_bitwise_not(clops_context *context, const clops_tensor *self,
                                         clops_tensor *out);

/**
 * aten.bitwise_left_shift.Tensor: self << other, and 0 if `other` is negative or past the width.
 */
CLOPS_API clops_status clops_bitwise_left_shift(clops_context *context, const clops_tensor *self,
                                                const clops_tensor *other, clops_tensor *out);

/** aten.bitwise_right_shift.Tensor: self >> other, which keeps the sign even then. */
CLOPS_API clops_status clops_bitwise_right_shift(clops_context *context, const clops_tensor *self,
                                                 const clops_tensor *other, clops_tensor *out);

#endif

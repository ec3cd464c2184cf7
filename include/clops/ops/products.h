/* Matrix products of one float dtype. f16 and bf16 are summed in f32, and f32 in full precision. */
#ifndef CLOPS_OPS_PRODUCTS_H
#define CLOPS_OPS_PRODUCTS_H

#include <clops/operator.h>

/** aten.mm.default: [m, k] times [k, n]. */
CLOPS_API clops_status clops_mm(clops_context *context, const clops_tensor *self,
                                const clops_tensor *mat2, clops_tensor *out);

/** aten.bmm.default: [batch, m, k] times [batch, k, n]. */
CLOPS_API clops_status clops_bmm(clops_context *context, const clops_tensor *self,
                                 const clops_tensor *mat2, clops_tensor *out);

/** aten.addmm.default: beta * self + alpha * mat1 * mat2. `self` broadcasts, and is not read if
 * beta is 0. */
CLOPS_API clops_status clops_addmm(clops_context *context, const clops_tensor *self,
                                   const clops_tensor *mat1, const clops_tensor *mat2,
                                   clops_scalar beta, clops_scalar alpha, clops_tensor *out);

/** aten.baddbmm.default: likewise for batches: beta * self + alpha * batch1 * batch2. */
CLOPS_API clops_status clops_baddbmm(clops_context *context, const clops_tensor *self,
                                     const clops_tensor *batch1, const clops_tensor *batch2,
                                     clops_scalar beta, clops_scalar alpha, clops_tensor *out);

/** aten.addmv.default: likewise for a matrix and a vector: beta * self + alpha * mat * vec. */
CLOPS_API clops_status clops_addmv(clops_context *context, const clops_tensor *self,
                                   const clops_tensor *mat, const clops_tensor *vec,
                                   clops_scalar beta, clops_scalar alpha, clops_tensor *out);

/**
 * aten.matmul.default: [..., m, k] times [..., k, n], where the leading dimensions broadcast. A
 * vector counts as a row on the left and as a column on the right, and the result lacks that
 * dimension.
 */
CLOPS_API clops_status clops_matmul(clops_context *context, const clops_tensor *self,
                                    const clops_tensor *other, clops_tensor *out);

/**
 * aten.linear.default: [..., k] times the transpose of `weight`, which is [n, k] or a vector.
 * `bias` is NULL, or broadcasts to the result and is added before that is rounded.
 */
CLOPS_API clops_status clops_linear(clops_context *context, const clops_tensor *input,
                                    const clops_tensor *weight, const clops_tensor *bias,
                                    clops_tensor *out);

#endif

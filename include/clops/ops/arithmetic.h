/* Pointwise arithmetic. Operands broadcast, and their dtypes are promoted as in PyTorch. */
#ifndef CLOPS_OPS_ARITHMETIC_H
#define CLOPS_OPS_ARITHMETIC_H

#include <clops/operator.h>

/** aten.mul.Tensor: self * other. */
CLOPS_API clops_status clops_mul(clops_context *context, const clops_tensor *self,
                                 const clops_tensor *other, clops_tensor *out);

/** aten.mul.Scalar: self * other. */
CLOPS_API clops_status clops_mul_scalar(clops_context *context, const clops_tensor *self,
                                        clops_scalar other, clops_tensor *out);

#endif

/* Pointwise choice by a b8 mask. */
#ifndef CLOPS_OPS_SELECT_H
#define CLOPS_OPS_SELECT_H

#include <clops/operator.h>

/** aten.masked_fill.Scalar: `value` where `mask` is set, else `self`. The two broadcast. */
CLOPS_API clops_status clops_masked_fill(clops_context *context, const clops_tensor *self,
                                         const clops_tensor *mask, clops_scalar value,
                                         clops_tensor *out);

/** aten.masked_fill.Tensor: likewise, with a 0-dimensional `value` that stays on the device. */
CLOPS_API clops_status clops_masked_fill_tensor(clops_context *context, const clops_tensor *self,
                                                const clops_tensor *mask, const clops_tensor *value,
                                                clops_tensor *out);

/** aten.masked_fill_.Scalar: in place. `mask` broadcasts to `self`. */
CLOPS_API clops_status clops_masked_fill_(clops_context *context, const clops_tensor *self,
                                          const clops_tensor *mask, clops_scalar value);

#endif

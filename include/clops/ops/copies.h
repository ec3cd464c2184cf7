/* Copies, casts, fills and new tensors. A `dtype` of CLOPS_NO_DTYPE stands for that of `self`. */
#ifndef CLOPS_OPS_COPIES_H
#define CLOPS_OPS_COPIES_H

#include <clops/operator.h>

/**
 * aten._to_copy.default: a copy in `dtype`. A real dtype drops imaginary parts, except that b8
 * tests both parts. By name, `device` is ignored: the result stays in the context.
 */
CLOPS_API clops_status clops_to_copy(clops_context *context, const clops_tensor *self,
                                     clops_dtype dtype, clops_memory_format memory_format,
                                     clops_tensor *out);

/** aten.clone.default: a copy, bit for bit. */
CLOPS_API clops_status clops_clone(clops_context *context, const clops_tensor *self,
                                   clops_memory_format memory_format, clops_tensor *out);

/** aten.lift_fresh_copy.default: a row-major copy. */
CLOPS_API clops_status clops_lift_fresh_copy(clops_context *context, const clops_tensor *self,
                                             clops_tensor *out);

/** aten.copy_.default: broadcasts and casts `src` into `self`. */
CLOPS_API clops_status clops_copy_(clops_context *context, const clops_tensor *self,
                                   const clops_tensor *src);

/** aten.fill_.Scalar: sets every element. A value that overflows the dtype is refused. */
CLOPS_API clops_status clops_fill_(clops_context *context, const clops_tensor *self,
                                   clops_scalar value);

/** aten.fill_.Tensor: likewise from a 0-dimensional tensor, which is cast unchecked. */
CLOPS_API clops_status clops_fill_tensor_(clops_context *context, const clops_tensor *self,
                                          const clops_tensor *value);

/** aten.new_empty.default: a row-major tensor whose contents are undefined. */
CLOPS_API clops_status clops_new_empty(clops_context *context, const clops_tensor *self,
                                       clops_ints size, clops_dtype dtype, clops_tensor *out);

/** aten.new_empty_strided.default: likewise, with these strides. */
CLOPS_API clops_status clops_new_empty_strided(clops_context *context, const clops_tensor *self,
                                               clops_ints size, clops_ints stride,
                                               clops_dtype dtype, clops_tensor *out);

/** aten.new_full.default: a row-major tensor full of `fill_value`. */
CLOPS_API clops_status clops_new_full(clops_context *context, const clops_tensor *self,
                                      clops_ints size, clops_scalar fill_value, clops_dtype dtype,
                                      clops_tensor *out);

/** aten.new_ones.default: likewise, of ones. */
CLOPS_API clops_status clops_new_ones(clops_context *context, const clops_tensor *self,
                                      clops_ints size, clops_dtype dtype, clops_tensor *out);

/** aten.new_zeros.default: likewise, of zeros. */
CLOPS_API clops_status clops_new_zeros(clops_context *context, const clops_tensor *self,
                                       clops_ints size, clops_dtype dtype, clops_tensor *out);

/** aten.zeros.default: a row-major tensor of zeros. CLOPS_NO_DTYPE gives f32. */
CLOPS_API clops_status clops_zeros(clops_context *context, clops_ints size, clops_dtype dtype,
                                   clops_tensor *out);

/**
 * aten.full.default: a row-major tensor full of `fill_value`. CLOPS_NO_DTYPE gives b8, i64 or f32,
 * by the value's kind. A value that overflows the dtype is refused.
 */
CLOPS_API clops_status clops_full(clops_context *context, clops_ints size, clops_scalar fill_value,
                                  clops_dtype dtype, clops_tensor *out);

/**
 * aten.arange.start_step: start, start + step and so on, short of `end`. CLOPS_NO_DTYPE gives i64,
 * or f32 if one of the three is a float.
 */
CLOPS_API clops_status clops_arange(clops_context *context, clops_scalar start, clops_scalar end,
                                    clops_scalar step, clops_dtype dtype, clops_tensor *out);

#endif

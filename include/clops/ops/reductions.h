/*
 * Reductions. An empty list `dim` stands for all dimensions, and with `keepdim` the reduced ones
 * remain with size 1. `self` is cast to `dtype` first, unless that is CLOPS_NO_DTYPE.
 */
#ifndef CLOPS_OPS_REDUCTIONS_H
#define CLOPS_OPS_REDUCTIONS_H

#include <clops/operator.h>

/** aten.sum.default: of all elements. Integers and booleans add up in i64. */
CLOPS_API clops_status clops_sum(clops_context *context, const clops_tensor *self,
                                 clops_dtype dtype, clops_tensor *out);

/** aten.sum.dim_IntList, which by name is also aten.sum.SymInt. */
CLOPS_API clops_status clops_sum_dim(clops_context *context, const clops_tensor *self,
                                     clops_ints dim, bool keepdim, clops_dtype dtype,
                                     clops_tensor *out);

/** aten.prod.default: of all elements. Integers and booleans multiply in i64. */
CLOPS_API clops_status clops_prod(clops_context *context, const clops_tensor *self,
                                  clops_dtype dtype, clops_tensor *out);

/** aten.prod.dim_int: along one dimension. */
CLOPS_API clops_status clops_prod_dim(clops_context *context, const clops_tensor *self, int64_t dim,
                                      bool keepdim, clops_dtype dtype, clops_tensor *out);

/** aten.mean.default: of all elements, and NaN of none. */
CLOPS_API clops_status clops_mean(clops_context *context, const clops_tensor *self,
                                  clops_dtype dtype, clops_tensor *out);

/** aten.mean.dim. */
CLOPS_API clops_status clops_mean_dim(clops_context *context, const clops_tensor *self,
                                      clops_ints dim, bool keepdim, clops_dtype dtype,
                                      clops_tensor *out);

/** aten.max.default: the greatest element, or NaN if there is one. `self` must not be empty. */
CLOPS_API clops_status clops_max(clops_context *context, const clops_tensor *self,
                                 clops_tensor *out);

/** aten.min.default: likewise the least. */
CLOPS_API clops_status clops_min(clops_context *context, const clops_tensor *self,
                                 clops_tensor *out);

/** aten.amax.default: the greatest elements over `dim`. NaN wins. */
CLOPS_API clops_status clops_amax(clops_context *context, const clops_tensor *self, clops_ints dim,
                                  bool keepdim, clops_tensor *out);

/** aten.amin.default: likewise the least. */
CLOPS_API clops_status clops_amin(clops_context *context, const clops_tensor *self, clops_ints dim,
                                  bool keepdim, clops_tensor *out);

/** aten.max.dim: the greatest elements along `dim`, and the first i64 index of each. NaN wins. */
CLOPS_API clops_status clops_max_dim(clops_context *context, const clops_tensor *self, int64_t dim,
                                     bool keepdim, clops_tensor *values, clops_tensor *indices);

/** aten.min.dim: likewise the least. */
CLOPS_API clops_status clops_min_dim(clops_context *context, const clops_tensor *self, int64_t dim,
                                     bool keepdim, clops_tensor *values, clops_tensor *indices);

/**
 * aten.argmax.default: those indices alone. If `dim` is clops_none(), the row-major number of the
 * greatest of all elements.
 */
CLOPS_API clops_status clops_argmax(clops_context *context, const clops_tensor *self,
                                    clops_scalar dim, bool keepdim, clops_tensor *out);

/** aten.argmin.default: likewise of the least. */
CLOPS_API clops_status clops_argmin(clops_context *context, const clops_tensor *self,
                                    clops_scalar dim, bool keepdim, clops_tensor *out);

/** aten.any.default: whether an element is not 0. The result is b8, or u8 if `self` is. */
CLOPS_API clops_status clops_any(clops_context *context, const clops_tensor *self,
                                 clops_tensor *out);

/** aten.any.dim: along one dimension. */
CLOPS_API clops_status clops_any_dim(clops_context *context, const clops_tensor *self, int64_t dim,
                                     bool keepdim, clops_tensor *out);

/** aten.any.dims: over several. CLOPS_NO_INTS reduces all, but an empty list none. */
CLOPS_API clops_status clops_any_dims(clops_context *context, const clops_tensor *self,
                                      clops_ints dim, bool keepdim, clops_tensor *out);

/** aten.all.default: whether no element is 0. The result is b8, or u8 if `self` is. */
CLOPS_API clops_status clops_all(clops_context *context, const clops_tensor *self,
                                 clops_tensor *out);

/** aten.all.dim: along one dimension. */
CLOPS_API clops_status clops_all_dim(clops_context *context, const clops_tensor *self, int64_t dim,
                                     bool keepdim, clops_tensor *out);

/** aten.all.dims: over several, which are given as for clops_any_dims. */
CLOPS_API clops_status clops_all_dims(clops_context *context, const clops_tensor *self,
                                      clops_ints dim, bool keepdim, clops_tensor *out);

/** aten.std.correction: the variance divides by the count less `correction`, where None is 1. */
CLOPS_API clops_status clops_std(clops_context *context, const clops_tensor *self, clops_ints dim,
                                 clops_scalar correction, bool keepdim, clops_tensor *out);

/** aten.var.correction: that variance. */
CLOPS_API clops_status clops_var(clops_context *context, const clops_tensor *self, clops_ints dim,
                                 clops_scalar correction, bool keepdim, clops_tensor *out);

/** aten.var_mean.correction: that variance, and the mean. */
CLOPS_API clops_status clops_var_mean(clops_context *context, const clops_tensor *self,
                                      clops_ints dim, clops_scalar correction, bool keepdim,
                                      clops_tensor *variance, clops_tensor *mean);

/** aten.norm.ScalarOpt_dim: the vector norm of order `p`, which may be 0 or infinite. None is 2. */
CLOPS_API clops_status clops_norm(clops_context *context, const clops_tensor *self, clops_scalar p,
                                  clops_ints dim, bool keepdim, clops_tensor *out);

/** aten.linalg_vector_norm.default: likewise, of order `ord`. `dtype` may widen `self`. */
CLOPS_API clops_status clops_linalg_vector_norm(clops_context *context, const clops_tensor *self,
                                                clops_scalar ord, clops_ints dim, bool keepdim,
                                                clops_dtype dtype, clops_tensor *out);

/** aten.mse_loss.default: squared differences (`reduction` 0), their mean (1) or their sum (2). */
CLOPS_API clops_status clops_mse_loss(clops_context *context, const clops_tensor *self,
                                      const clops_tensor *target, int64_t reduction,
                                      clops_tensor *out);

#endif

/* Running sums, and selections of elements by their values. */
#ifndef CLOPS_OPS_SCANS_H
#define CLOPS_OPS_SCANS_H

#include <clops/operator.h>

/** aten.cumsum.default: `self` is cast to `dtype` first. Without one, integers add up in i64. */
CLOPS_API clops_status clops_cumsum(clops_context *context, const clops_tensor *self, int64_t dim,
                                    clops_dtype dtype, clops_tensor *out);

/** aten.cumprod.default: likewise the running products. */
CLOPS_API clops_status clops_cumprod(clops_context *context, const clops_tensor *self, int64_t dim,
                                     clops_dtype dtype, clops_tensor *out);

/**
 * aten.topk.default: the `k` greatest, or least, elements along `dim`, and their i64 indices. NaN
 * counts as the greatest. They come in order whatever `sorted` says, and ties by their indices.
 */
CLOPS_API clops_status clops_topk(clops_context *context, const clops_tensor *self, int64_t k,
                                  int64_t dim, bool largest, bool sorted, clops_tensor *values,
                                  clops_tensor *indices);

/**
 * aten.sort.stable: all the elements along `dim` in order, and their i64 indices. NaN counts as the
 * greatest, and the sort is always stable.
 */
CLOPS_API clops_status clops_sort(clops_context *context, const clops_tensor *self, int64_t dim,
                                  bool descending, clops_tensor *values, clops_tensor *indices);

/**
 * aten.nonzero.default: a row of i64 coordinates for each element that is not 0, in row-major
 * order. It waits for the device to count them; with a NULL context it is CLOPS_ERROR_UNSUPPORTED.
 */
CLOPS_API clops_status clops_nonzero(clops_context *context, const clops_tensor *self,
                                     clops_tensor *out);

/**
 * aten.isin.Tensor_Tensor: whether each of `elements` equals one of `test_elements`, or with
 * `invert` none, as b8. Both are promoted to one dtype first. `assume_unique` changes nothing.
 */
CLOPS_API clops_status clops_isin(clops_context *context, const clops_tensor *elements,
                                  const clops_tensor *test_elements, bool assume_unique,
                                  bool invert, clops_tensor *out);

#endif

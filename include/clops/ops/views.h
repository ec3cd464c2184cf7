/*
 * Operators that return views. Each needs an empty slot, and its result holds a reference as any
 * other operator's does. Negative dimensions count from the end.
 */
#ifndef CLOPS_OPS_VIEWS_H
#define CLOPS_OPS_VIEWS_H

#include <clops/operator.h>

/** aten.view.default: another shape, where one size may be -1. Fails if that needs a copy. */
CLOPS_API clops_status clops_view(clops_context *context, const clops_tensor *self, clops_ints size,
                                  clops_tensor *out);

/** aten.reshape.default: likewise, but gives a row-major copy where no view exists. */
CLOPS_API clops_status clops_reshape(clops_context *context, const clops_tensor *self,
                                     clops_ints shape, clops_tensor *out);

/** aten.t.default: the transpose of a tensor of at most 2 dimensions. */
CLOPS_API clops_status clops_t(clops_context *context, const clops_tensor *self, clops_tensor *out);

/** aten.transpose.int: swaps two dimensions. */
CLOPS_API clops_status clops_transpose(clops_context *context, const clops_tensor *self,
                                       int64_t dim0, int64_t dim1, clops_tensor *out);

/** aten.permute.default: dimension i of the view is dimension dims[i] of `self`. */
CLOPS_API clops_status clops_permute(clops_context *context, const clops_tensor *self,
                                     clops_ints dims, clops_tensor *out);

/** aten.slice.Tensor: Python's start:end:step, where either end may be clops_none(). */
CLOPS_API clops_status clops_slice(clops_context *context, const clops_tensor *self, int64_t dim,
                                   clops_scalar start, clops_scalar end, int64_t step,
                                   clops_tensor *out);

/** aten.select.int: one index along `dim`, which goes away. */
CLOPS_API clops_status clops_select(clops_context *context, const clops_tensor *self, int64_t dim,
                                    int64_t index, clops_tensor *out);

/** aten.expand.default: broadcasts to `size`, where -1 keeps a size. */
CLOPS_API clops_status clops_expand(clops_context *context, const clops_tensor *self,
                                    clops_ints size, clops_tensor *out);

/** aten.unsqueeze.default: a new dimension of size 1. */
CLOPS_API clops_status clops_unsqueeze(clops_context *context, const clops_tensor *self,
                                       int64_t dim, clops_tensor *out);

/** aten.squeeze.default: drops all dimensions of size 1. */
CLOPS_API clops_status clops_squeeze(clops_context *context, const clops_tensor *self,
                                     clops_tensor *out);

/** aten.squeeze.dim: drops `dim` if its size is 1. */
CLOPS_API clops_status clops_squeeze_dim(clops_context *context, const clops_tensor *self,
                                         int64_t dim, clops_tensor *out);

/** aten.squeeze.dims: likewise for each of a list. */
CLOPS_API clops_status clops_squeeze_dims(clops_context *context, const clops_tensor *self,
                                          clops_ints dim, clops_tensor *out);

/** aten._unsafe_view.default: the same as clops_view. */
CLOPS_API clops_status clops_unsafe_view(clops_context *context, const clops_tensor *self,
                                         clops_ints size, clops_tensor *out);

/**
 * aten.as_strided_.default: any view within the buffer. A `storage_offset` of clops_none() keeps
 * the offset. A tensor is a plain value, so `self` stays as it is and the view is returned.
 */
CLOPS_API clops_status clops_as_strided_(clops_context *context, const clops_tensor *self,
                                         clops_ints size, clops_ints stride,
                                         clops_scalar storage_offset, clops_tensor *out);

/** aten.unsqueeze_.default: a new dimension of size 1. This too returns the view. */
CLOPS_API clops_status clops_unsqueeze_(clops_context *context, const clops_tensor *self,
                                        int64_t dim, clops_tensor *out);

/** aten.split.Tensor: pieces of `split_size` along `dim`. The last may be shorter. */
CLOPS_API clops_status clops_split(clops_context *context, const clops_tensor *self,
                                   int64_t split_size, int64_t dim, clops_results *out);

/** aten.split_with_sizes.default: pieces of these sizes, which add up to that of `dim`. */
CLOPS_API clops_status clops_split_with_sizes(clops_context *context, const clops_tensor *self,
                                              clops_ints split_sizes, int64_t dim,
                                              clops_results *out);

/** aten.unbind.int: a view for each index of `dim`, which goes away. */
CLOPS_API clops_status clops_unbind(clops_context *context, const clops_tensor *self, int64_t dim,
                                    clops_results *out);

#endif

/*
 * View helpers: other ways to look at the same elements. They only do arithmetic, so `view` borrows
 * the buffer and must not be released. It may be `tensor` itself. Negative dimensions count from
 * the end. The operators of ops/views.h give views that hold a reference.
 */
#ifndef CLOPS_VIEW_H
#define CLOPS_VIEW_H

#include <clops/tensor.h>

/** Another shape, where one size may be -1. Fails if the strides would need a copy. */
CLOPS_API clops_status clops_view_reshape(const clops_tensor *tensor, clops_ints shape,
                                          clops_tensor *view);

/** Dimension i of the view is dimension dims[i] of the tensor. */
CLOPS_API clops_status clops_view_permute(const clops_tensor *tensor, clops_ints dims,
                                          clops_tensor *view);

CLOPS_API clops_status clops_view_transpose(const clops_tensor *tensor, int64_t dim0, int64_t dim1,
                                            clops_tensor *view);

/** Python's start:end:step along `dim`, for a positive step. */
CLOPS_API clops_status clops_view_slice(const clops_tensor *tensor, int64_t dim, int64_t start,
                                        int64_t end, int64_t step, clops_tensor *view);

/** One index along `dim`, which goes away. */
CLOPS_API clops_status clops_view_select(const clops_tensor *tensor, int64_t dim, int64_t index,
                                         clops_tensor *view);

/** A new dimension of size 1 at `dim`. */
CLOPS_API clops_status clops_view_unsqueeze(const clops_tensor *tensor, int64_t dim,
                                            clops_tensor *view);

/** Broadcasts to `shape`, where -1 keeps a size. */
CLOPS_API clops_status clops_view_expand(const clops_tensor *tensor, clops_ints shape,
                                         clops_tensor *view);

#endif

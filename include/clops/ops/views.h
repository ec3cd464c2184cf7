/* Operators that return views. Unlike those of view.h, each result holds a reference. */
#ifndef CLOPS_OPS_VIEWS_H
#define CLOPS_OPS_VIEWS_H

#include <clops/operator.h>

/** aten._unsafe_view.default: another shape, where one size may be -1. Never copies. */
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

/* Tensors together with their buffers. */
#ifndef RUNTIME_CONTEXT_TENSOR_H
#define RUNTIME_CONTEXT_TENSOR_H

#include <clops/tensor.h>

/* Gives a valid layout a buffer that just holds it; without a context, none. */
clops_status tensor_allocate(clops_context *context, const clops_tensor *layout,
                             clops_tensor *tensor);

/* layout_check, and that the elements lie within a buffer of this context, if one is given. */
clops_status tensor_check(const clops_context *context, const char *name,
                          const clops_tensor *tensor);

/* NULL if the tensor has no buffer. */
clops_context *tensor_context(const clops_tensor *tensor);

/* A sub-buffer's storage is its parent's. */
bool tensors_share_storage(const clops_tensor *a, const clops_tensor *b);

/* In elements. The tensor must have a buffer. */
int64_t offset_in_storage(const clops_tensor *tensor);

/* For two of one storage. With `may_coincide`, the very same view counts as no overlap. */
bool tensors_overlap(const clops_tensor *a, const clops_tensor *b, bool may_coincide);

#endif

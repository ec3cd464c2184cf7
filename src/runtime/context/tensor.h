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

bool tensors_share_buffer(const clops_tensor *a, const clops_tensor *b);

#endif

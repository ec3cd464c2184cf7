/*
 * Scopes, for straight-line code with one check and no release:
 *
 *   clops_scope_begin();
 *   clops_tensor hidden = {0};
 *   clops_linear(context, &x, &weight, &bias, &hidden);
 *   clops_relu(context, &hidden, &out);
 *   clops_scope_keep(&out);
 *   return clops_scope_end();
 *
 * A scope belongs to the thread that began it, serves all contexts, and may hold other scopes.
 */
#ifndef CLOPS_SCOPE_H
#define CLOPS_SCOPE_H

#include <clops/tensor.h>

/**
 * Until its end, the scope owns each tensor that the library puts into an empty slot.
 * clops_tensor_release still gives one back early.
 *
 * The first error sticks. Later calls that make, compute or transfer tensors do nothing and return
 * it, until the outermost scope ends. The helpers of view.h take no part in this.
 */
CLOPS_API void clops_scope_begin(void);

/**
 * Lets a tensor outlive the innermost scope. It then belongs to the enclosing scope or, if there is
 * none, to the caller. It may be any view, and an empty slot is ignored. This works after an error
 * too, so a slot that is kept never dangles.
 */
CLOPS_API clops_status clops_scope_keep(const clops_tensor *tensor);

/** The error that has stuck, or CLOPS_OK. It sets clops_last_error to that error's message. */
CLOPS_API clops_status clops_scope_status(void);

/** Releases the innermost scope's tensors, and returns clops_scope_status. */
CLOPS_API clops_status clops_scope_end(void);

#endif

/* Operators that return views. Unlike those of view.h, each result holds a reference. */
#ifndef CLOPS_OPS_VIEWS_H
#define CLOPS_OPS_VIEWS_H

#include <clops/operator.h>

/** aten._unsafe_view.default: another shape, where one size may be -1. Never copies. */
CLOPS_API clops_status clops_unsafe_view(clops_context *context, const clops_tensor *self,
                                         clops_ints size, clops_tensor *out);

#endif

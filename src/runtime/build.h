/* Making a kernel: from the disk cache, else from source. */
#ifndef RUNTIME_BUILD_H
#define RUNTIME_BUILD_H

#include "runtime/context.h"

/* `preamble` goes before the kernel's file. Call it without the context's lock. */
clops_status build_kernel(clops_context *context, const char *name, const char *preamble,
                          cl_kernel *kernel);

#endif

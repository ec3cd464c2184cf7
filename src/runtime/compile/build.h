/* Making a kernel: from the disk cache, else from source. */
#ifndef RUNTIME_COMPILE_BUILD_H
#define RUNTIME_COMPILE_BUILD_H

#include "runtime/context.h"

/*
 * `preamble` goes before the kernel's file. Call it without the context's lock. If the kernel is
 * wanted `for_cache` alone, it stays NULL unless its entry can be claimed.
 */
clops_status build_kernel(clops_context *context, const char *name, const char *preamble,
                          bool for_cache, cl_kernel *kernel);

#endif

/* The kernels that a context has built. */
#ifndef RUNTIME_COMPILE_PROGRAMS_H
#define RUNTIME_COMPILE_PROGRAMS_H

#include "runtime/context.h"
#include "runtime/queue/launch.h"

typedef struct built_kernel {
  cl_kernel kernel;
  bool has_arguments;
  unsigned char argument_bytes[ARGUMENT_BYTES]; /* As the last launch set them. */
} built_kernel;

/* Needs the context's lock, and lets go of it while it builds. Precompiling may give no kernel. */
clops_status programs_get(clops_context *context, const launch *request, built_kernel **kernel);

#endif

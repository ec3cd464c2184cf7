/* The kernels that a context has built. */
#ifndef RUNTIME_PROGRAMS_H
#define RUNTIME_PROGRAMS_H

#include "runtime/context.h"
#include "runtime/launch.h"

/* Needs the context's lock, and lets go of it for as long as it builds. */
clops_status programs_get(clops_context *context, const launch *request, cl_kernel *kernel);

#endif

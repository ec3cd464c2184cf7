/* The harness's own kernels, on a context's queue. Several threads may share one harness. */
#ifndef CHECK_HARNESS_H
#define CHECK_HARNESS_H

#include "cases/case.h"

typedef struct harness harness;

/* Borrows the context. The kernels are built when they are first needed. */
harness *harness_create(clops_context *context);
void harness_free(harness *tools);

clops_context *harness_context(const harness *tools);

#endif

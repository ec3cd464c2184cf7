/*
 * Random fills. The values follow from the context's seed (clops_context_seed), the number of
 * random calls since then, and an element's place in row-major order. They are the same on every
 * device and for any strides, but are not those of PyTorch's generator.
 */
#ifndef CLOPS_OPS_RANDOM_H
#define CLOPS_OPS_RANDOM_H

#include <clops/operator.h>

/** aten.bernoulli_.float: each element becomes 1 with probability `p`, else 0. */
CLOPS_API clops_status clops_bernoulli_(clops_context *context, const clops_tensor *self, double p);

#endif

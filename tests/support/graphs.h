/* Comparing what graphs compute with what the same calls compute one by one. */
#ifndef TESTS_GRAPHS_H
#define TESTS_GRAPHS_H

#include "check/chains.h"
#include "fixtures.h"

/* A tuning. Oclgrind needs all its calls from one thread. */
#define GPU_SHAPES "as_gpu=1,compute_units=2,submit_thread=0"

/* A real tensor's elements in row-major order, which the caller frees. */
double *elements_of(const clops_tensor *tensor);

/* They must lie alike, and no element may differ by more than `slack`. NaN equals NaN. */
void assert_near(const char *label, const clops_tensor *found, const clops_tensor *expected,
                 double slack);

/* Of a dtype that is no integer; else 0. */
double epsilon_of(clops_dtype dtype);

void assert_chain_is_right(clops_context *context, const chain *which, const int64_t sizes[3],
                           clops_dtype half);

#endif

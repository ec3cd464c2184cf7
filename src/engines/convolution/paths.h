/* The convolution engine's paths. Their tensors have rank 5 and are not empty. */
#ifndef ENGINES_CONVOLUTION_PATHS_H
#define ENGINES_CONVOLUTION_PATHS_H

#include "engines/convolution/convolution.h"

/*
 * Takes a job or NULL for each pass, but not both of the first two. They share their copies. Leaves
 * `done` false, and does nothing, if products do not suit them.
 */
clops_status convolution_implicit(op_call *call, const convolution *const *passes, bool *done);

/* Takes every job. */
clops_status convolution_direct(op_call *call, convolution_pass pass, const convolution *job);

#endif

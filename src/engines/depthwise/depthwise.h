/* The convolution engine's path for groups of one channel. Tensors are as for the other paths. */
#ifndef ENGINES_DEPTHWISE_H
#define ENGINES_DEPTHWISE_H

#include "engines/common/convolution_job.h"

/* The same for every pass. */
bool convolution_suits_depthwise(const convolution *job);

/* The few passes that strips do not suit go to `fallback`. */
clops_status convolution_depthwise(op_call *call, convolution_pass pass, const convolution *job,
                                   convolution_path *fallback);

/* All gradients at once. The job is only read, and `grad_bias` may be NULL. */
clops_status convolution_depthwise_gradients(op_call *call, const convolution *job,
                                             const clops_tensor *grad_input,
                                             const clops_tensor *grad_weight,
                                             const clops_tensor *grad_bias,
                                             convolution_path *fallback);

#endif

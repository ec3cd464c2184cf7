/* The convolution engine's paths. Their tensors have rank 5 and are not empty. */
#ifndef ENGINES_CONVOLUTION_PATHS_H
#define ENGINES_CONVOLUTION_PATHS_H

#include "engines/convolution.h"

enum { CONVOLUTION_RANK = 2 + CONVOLUTION_AXES };

bool convolution_suits_product(convolution_pass pass, const convolution *job);
clops_status convolution_as_product(op_call *call, convolution_pass pass, const convolution *job);

/* Takes every job. */
clops_status convolution_direct(op_call *call, convolution_pass pass, const convolution *job);

#endif

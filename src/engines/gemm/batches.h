/* Products with any number of batch dimensions, where the GEMM engine's kernels take one. */
#ifndef ENGINES_GEMM_BATCHES_H
#define ENGINES_GEMM_BATCHES_H

#include "engines/gemm/product.h"

/* As gemm_run, for tensors of any one rank from 2 on. Broadcast dimensions have the stride 0. */
clops_status gemm_run_batches(op_call *call, gemm job);

#endif

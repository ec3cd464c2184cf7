/* Running a product on a given tier, whether or not that has passed its self-test. */
#ifndef ENGINES_GEMM_KERNELS_H
#define ENGINES_GEMM_KERNELS_H

#include "engines/gemm/product.h"

enum { TIER_CLBLAST = -1 };

/* The product is not empty. */
clops_status gemm_run_on(op_call *call, gemm job, int tier);
clops_status gemm_run_nested_on(op_call *call, const nested_gemm *job, int tier);

/* Whether f32 is best split before a product of this size, and not by its loader. */
bool gemm_splitting_pays(const op_call *call, int tier, int64_t rows, int64_t columns);

/* The kernels of GPUs, and the portable tier of CPUs. Both store along rows. */
clops_status gemm_run_tiled(op_call *call, const nested_gemm *job, int tier);
clops_status gemm_run_blocked(op_call *call, const nested_gemm *job);

bool gemm_suits_clblast(const op_call *call, const gemm *job);
clops_status gemm_run_on_clblast(op_call *call, const gemm *job);

#endif

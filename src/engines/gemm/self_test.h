/* Holding each way to multiply to the portable kernel's results, at its first use. */
#ifndef ENGINES_GEMM_SELF_TEST_H
#define ENGINES_GEMM_SELF_TEST_H

#include "engines/gemm/kernels.h"
#include "engines/tile/tier.h"

extern const fast_path gemm_self_tests[];

/* Whether CLBlast is to take this product. The first that it might take starts its race. */
bool gemm_goes_to_clblast(op_call *call, const gemm *job);

#endif

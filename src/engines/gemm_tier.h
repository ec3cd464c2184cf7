/* What multiplies on a device. Tiers are the TIER_ numbers of gemm/problem.h, and TIER_CLBLAST. */
#ifndef ENGINES_GEMM_TIER_H
#define ENGINES_GEMM_TIER_H

#include "engines/gemm.h"
#include "gemm/problem.h"

enum { TIER_CLBLAST = -1 };

/* The best tier for a product that the device has, and that has proved itself there. */
int gemm_tier_for(op_call *call, const gemm *job);

/* Gives up a tier of matrix instructions, for the reason in this thread's last error. */
void gemm_tier_failed(op_call *call, int tier);

#endif

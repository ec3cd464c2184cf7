/* What multiplies on a device. Tiers are the TIER_ numbers of gemm/problem.h, and TIER_CLBLAST. */
#ifndef ENGINES_GEMM_TIER_H
#define ENGINES_GEMM_TIER_H

#include "engines/gemm/gemm.h"
#include "gemm/problem.h"

enum { TIER_CLBLAST = -1 };

/* What a plan must know of a tier of matrix instructions. */
typedef struct tier_traits {
  int64_t local_bytes; /* That a group may use. */
  bool async_copies;   /* Else more than two stages gain nothing. */
  bool async_products; /* They may run on while the next stage is published. */
  bool bulk_copies;    /* It can fill a stream by cl/arch/bulk_copy.cl. */
  bool streams;        /* It can run gemm/streamed. */
} tier_traits;

tier_traits gemm_tier_traits(const op_call *call, int tier);

/* The best tier for a product that the device has, and that has passed its self-test there. */
int gemm_tier_for(op_call *call, const gemm *job);

/* Likewise among our own kernels. */
int gemm_tier_for_dtype(op_call *call, clops_dtype dtype);

/* Gives up a tier if `status` says that its kernel did not build. The caller then tries again. */
bool gemm_tier_gives_way(op_call *call, int tier, clops_status status);

#endif

/*
 * The matrix instructions of a TIER, behind one set of primitives:
 *
 *   MATRIX_KERNEL                KERNEL, with the sub-group size that the instructions need
 *   multiply_stage(sums, stage)  starts to add the product of a stage (gemm/stage.cl) to the sums
 *   await_products(sums, n)      waits until at most n of those are under way
 *   run_place(i)                 the row and column in the tile of sums[SUM_RUN * i]
 *
 * A work-item has SUMS sums, in runs of SUM_RUN (1, 2 or 4) that are adjacent in a row and start at
 * a multiple of SUM_RUN. The group's first MULTIPLIERS work-items have sums.
 */
#include "common/base.cl"
#include "gemm/problem.h"

/* An emulation need not be fast, and builds much sooner with its loops rolled. */
#define IS_EMULATED (TIER == TIER_EMULATED || TIER > TIER_EMULATION)
#if IS_EMULATED
#undef UNROLL
#define UNROLL NO_UNROLL
#endif

#include "arch/async_copy.cl"
#include "common/vectors.cl"
#include "gemm/stage.cl"

#define MULTIPLIERS (2 * TILE_ROWS)
#define SUMS (TILE_ROWS * TILE_COLUMNS / MULTIPLIERS)

#if TIER > TIER_WGMMA
#include "arch/matrix/waves.cl"
#else
#include "arch/matrix/warps.cl"
#if TIER == TIER_WGMMA
#include "arch/matrix/wgmma.cl"
#elif TIER == TIER_MMA
#include "arch/matrix/mma.cl"
#else
#include "arch/matrix/emulated.cl"
#endif
#endif

/* Lets multiply_stage see what has been written into a stage, beside a barrier or a signal. */
INLINE void expose_stage(void) {
#if TIER == TIER_WGMMA
  __asm__ volatile("fence.proxy.async.shared::cta;" : : : "memory");
#endif
}

/*
 * The matrix instructions of a TIER, behind one set of primitives:
 *
 *   multiply_stage(sums, stage)  starts to add the product of a stage (gemm/stage.cl) to the sums
 *   await_products(sums, n)      waits until at most n of those are under way
 *   pair_place(i)                the row and column in the tile of sums[2 * i] and its right
 * neighbour
 *
 * A work-item has SUMS sums, and a group twice as many work-items as its tile has rows.
 */
#include "arch/async_copy.cl"
#include "gemm/problem.h"
#include "gemm/stage.cl"

#define SUMS (TILE_ROWS * TILE_COLUMNS / GROUP)

/* The part of the tile that 32 work-items sum, in blocks of 16 rows and 8 columns. */
#define WARPS_ACROSS (TIER == TIER_WGMMA ? 1 : 2)
#define WARP_ROWS (16 * WARPS_ACROSS)
#define WARP_COLUMNS (TILE_COLUMNS / WARPS_ACROSS)

INLINE uint2 warp_corner(void) {
  uint warp = (uint)LOCAL_ID / 32;
  return (uint2)(warp / WARPS_ACROSS * WARP_ROWS, warp % WARPS_ACROSS * WARP_COLUMNS);
}

INLINE uint2 pair_place(uint pair) {
  uint lane = (uint)LOCAL_ID % 32, block = pair / 2, blocks_across = WARP_COLUMNS / 8;
  return warp_corner() + (uint2)(block / blocks_across * 16 + pair % 2 * 8 + lane / 4,
                                 block % blocks_across * 8 + lane % 4 * 2);
}

#define TEXT_OF(x) TEXT_OF_EXPANDED(x)
#define TEXT_OF_EXPANDED(x) #x
#define PTX_TYPES "f32." TEXT_OF(IN) "." TEXT_OF(IN)

#if TIER == TIER_WGMMA
#include "arch/matrix/wgmma.cl"
#elif TIER == TIER_MMA
#include "arch/matrix/mma.cl"
#else
#include "arch/matrix/emulated.cl"
#endif

/* Makes what the group has written into a stage visible to multiply_stage. */
INLINE void publish_stage(void) {
#if TIER == TIER_WGMMA
  __asm__ volatile("fence.proxy.async.shared::cta;" : : : "memory");
#endif
  barrier(CLK_LOCAL_MEM_FENCE);
}

/* What NVIDIA's instructions share: where the accumulators lie. */
#include "arch/matrix/block.cl"

#define TILE_KERNEL KERNEL
#define ACCUMULATOR_RUN 2

/* A warp has blocks of 16 rows and 8 columns. mma.sync loads less for a squarer part of a tile. */
#define WARPS_ACROSS (TIER == TIER_WGMMA || BY_ROWS ? 1 : 2)
#define WARP_ROWS (16 * WARPS_ACROSS)

#define OWN_ROWS 2
#define ROW_STEP 2
#define ROW_SHARERS 4
#define ROW_SHARER ((uint)LOCAL_ID % 4)

INLINE uint2 warp_corner(int columns) {
  uint warp = (uint)LOCAL_ID / 32;
  return (uint2)(warp / WARPS_ACROSS * WARP_ROWS, warp % WARPS_ACROSS * (columns / WARPS_ACROSS));
}

INLINE uint2 place_of(int columns, uint i) {
  uint lane = (uint)LOCAL_ID % 32, block = i / 4, blocks_across = columns / WARPS_ACROSS / 8;
  return warp_corner(columns) + (uint2)(block / blocks_across * 16 + i / 2 % 2 * 8 + lane / 4,
                                        block % blocks_across * 8 + lane % 4 * 2 + i % 2);
}

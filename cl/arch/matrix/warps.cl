/* What NVIDIA's instructions share: where the sums lie, and the names of their types. */

#define MATRIX_KERNEL KERNEL
#define SUM_RUN 2

/* The part of the tile that 32 work-items sum, in blocks of 16 rows and 8 columns. */
#define WARPS_ACROSS (TIER == TIER_WGMMA ? 1 : 2)
#define WARP_ROWS (16 * WARPS_ACROSS)
#define WARP_COLUMNS (TILE_COLUMNS / WARPS_ACROSS)

INLINE uint2 warp_corner(void) {
  uint warp = (uint)LOCAL_ID / 32;
  return (uint2)(warp / WARPS_ACROSS * WARP_ROWS, warp % WARPS_ACROSS * WARP_COLUMNS);
}

INLINE uint2 run_place(uint pair) {
  uint lane = (uint)LOCAL_ID % 32, block = pair / 2, blocks_across = WARP_COLUMNS / 8;
  return warp_corner() + (uint2)(block / blocks_across * 16 + pair % 2 * 8 + lane / 4,
                                 block % blocks_across * 8 + lane % 4 * 2);
}

#define TEXT_OF(x) TEXT_OF_EXPANDED(x)
#define TEXT_OF_EXPANDED(x) #x
#define PTX_TYPES "f32." TEXT_OF(T) "." TEXT_OF(T)

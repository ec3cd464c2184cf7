/* NVIDIA's mma.sync, from sm_80: each warp loads fragments and multiplies them in registers. */

#define LOAD_BLOCKS(modifier)                                                                      \
  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4" modifier ".shared.b16 {%0,%1,%2,%3}, [%4];"     \
                   : "=r"(fragment[0]), "=r"(fragment[1]), "=r"(fragment[2]), "=r"(fragment[3])    \
                   : "r"(address)                                                                  \
                   : "memory")

/* Loads four blocks of 8 by 8. Each 8 lanes name the corner of one. */
INLINE void load_fragment(uint *fragment, uint slice, bool deep, uint across, uint depth) {
  uint line = (uint)LOCAL_ID % 8;
  uint address =
      slice + (deep ? byte_in_slice(across + line, depth) : byte_in_slice(depth + line, across));
  if (deep)
    LOAD_BLOCKS("");
  else
    LOAD_BLOCKS(".trans");
}

INLINE void multiply_block(float *sums, const uint *a, const uint *b) {
  __asm__("mma.sync.aligned.m16n8k16.row.col." PTX_TYPES ".f32 "
          "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

INLINE void multiply_stage(float *sums, local const uchar *stage) {
  uint2 corner = warp_corner();
  uint odd = LOCAL_ID & 8, late = (LOCAL_ID & 16) / 2, address = local_address(stage);
  UNROLL
  for (int depth = 0; depth < TILE_DEPTH; depth += 16) {
    uint a[WARP_ROWS / 16][4], b[WARP_COLUMNS / 16][4];
    UNROLL
    for (int i = 0; i < WARP_ROWS / 16; i++)
      load_fragment(a[i], address, A_DEEP, corner.x + 16 * i + odd, depth + late);
    UNROLL
    for (int j = 0; j < WARP_COLUMNS / 16; j++)
      load_fragment(b[j], address + A_BYTES, B_DEEP, corner.y + 16 * j + late, depth + odd);
    UNROLL
    for (int block = 0; block < SUMS / 4; block++) {
      int i = block / (WARP_COLUMNS / 8), j = block % (WARP_COLUMNS / 8);
      multiply_block(sums + 4 * block, a[i], b[j / 2] + j % 2 * 2);
    }
  }
}

#define await_products(sums, pending)

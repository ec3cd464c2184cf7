/*
 * The primitives for AMD and Intel. Their instructions let a WAVE of work-items add a product that
 * is 16 deep to a block of BLOCK_ROWS by BLOCK_COLUMNS sums. An instruction's file defines these,
 *
 *   A_ROWS, A_DEPTHS     the patch of A that a lane holds, row by row
 *   B_DEPTHS             likewise of B, in one column
 *   ROW_OF_SUM(lane, i)  where in the block a lane's sums lie, all in the column that it has of B
 *   multiply_block       the instruction
 *
 * Successive lanes take the patches across the block first, and then along the depth.
 */
#define INSTRUCTION (TIER % TIER_EMULATION)
#define IS_EMULATED (TIER > TIER_EMULATION)

#if INSTRUCTION == TIER_MFMA
#include "arch/matrix/mfma.cl"
#elif INSTRUCTION == TIER_XMX8 || INSTRUCTION == TIER_XMX16
#include "arch/matrix/xmx.cl"
#else
#include "arch/matrix/wmma.cl"
#endif

/* To be emulated, an instruction needs what the other lanes hold, so each lane loads that too. */
#if IS_EMULATED
#include "arch/matrix/specified.cl"
#define HELD_LANES WAVE
#define EACH_BLOCK NO_UNROLL
#else
#define HELD_LANES 1
#define EACH_BLOCK UNROLL
#endif

#ifndef MATRIX_KERNEL
#define MATRIX_KERNEL KERNEL
#endif
#define SUM_RUN 1
#define BLOCK_SUMS (BLOCK_ROWS * BLOCK_COLUMNS / WAVE)

/* The part of the tile that a wave sums. The squarer it is, the less the wave loads. */
#define WAVES_ACROSS (16 / BLOCK_COLUMNS * (TILE_COLUMNS % 32 ? 1 : 2))
#define WAVE_ROWS (WAVE * WAVES_ACROSS / 2)
#define WAVE_COLUMNS (TILE_COLUMNS / WAVES_ACROSS)
#define BLOCKS_DOWN (WAVE_ROWS / BLOCK_ROWS)
#define BLOCKS_ACROSS (WAVE_COLUMNS / BLOCK_COLUMNS)

INLINE uint2 block_corner(uint down, uint across) {
  uint wave = (uint)LOCAL_ID / WAVE;
  return (uint2)(wave / WAVES_ACROSS * WAVE_ROWS + down * BLOCK_ROWS,
                 wave % WAVES_ACROSS * WAVE_COLUMNS + across * BLOCK_COLUMNS);
}

INLINE uint2 run_place(uint run) {
  uint lane = (uint)LOCAL_ID % WAVE, block = run / BLOCK_SUMS;
  return block_corner(block / BLOCKS_ACROSS, block % BLOCKS_ACROSS) +
         (uint2)(ROW_OF_SUM(lane, run % BLOCK_SUMS), lane % BLOCK_COLUMNS);
}

/*
 * Defines name(words, slice, across, depth), which loads a lane's patch, `wide` by `depths`, of the
 * block at that place, which is `size` wide. It reads as much of a line at once as the patch has.
 */
#define DEFINE_PATCH_LOADER(name, deep, size, wide, depths)                                        \
  INLINE void name(uint *words, local const uchar *slice, uint across, uint depth) {               \
    enum { ALONG = deep ? depths : wide, RUN = ALONG < 8 ? ALONG : 8, COUNT = wide * depths };     \
    EACH_BLOCK                                                                                     \
    for (int held = 0; held < HELD_LANES; held++) {                                                \
      uint lane = IS_EMULATED ? held : (uint)LOCAL_ID % WAVE, patch[COUNT];                        \
      uint2 first = (uint2)(across + lane % (size / wide) * wide,                                  \
                            depth + lane / (size / wide) * depths % 16);                           \
      UNROLL                                                                                       \
      for (int i = 0; i < COUNT; i += RUN) {                                                       \
        uint2 at = deep ? (uint2)(i / ALONG, i % ALONG) : (uint2)(i % ALONG, i / ALONG);           \
        uint run[4];                                                                               \
        load_local_words(run, slice + byte_of_element(deep, first.x + at.x, first.y + at.y),       \
                         2 * RUN);                                                                 \
        UNROLL                                                                                     \
        for (int j = 0; j < RUN; j++)                                                              \
          patch[at.x * depths + at.y + j * (deep ? 1 : depths)] = run[j / 2] >> j % 2 * 16;        \
      }                                                                                            \
      UNROLL                                                                                       \
      for (int i = 0; i < COUNT / 2; i++)                                                          \
        words[held * COUNT / 2 + i] = (patch[2 * i] & 0xffff) | patch[2 * i + 1] << 16;            \
    }                                                                                              \
  }

DEFINE_PATCH_LOADER(load_patch_of_a, A_DEEP, BLOCK_ROWS, A_ROWS, A_DEPTHS)
DEFINE_PATCH_LOADER(load_patch_of_b, B_DEEP, BLOCK_COLUMNS, 1, B_DEPTHS)

INLINE void multiply_stage(float *sums, local const uchar *stage) {
  EACH_BLOCK
  for (int depth = 0; depth < TILE_DEPTH; depth += 16) {
    uint a[BLOCKS_DOWN][HELD_LANES * A_ROWS * A_DEPTHS / 2], b[HELD_LANES * B_DEPTHS / 2];
    EACH_BLOCK
    for (int i = 0; i < BLOCKS_DOWN; i++)
      load_patch_of_a(a[i], stage, block_corner(i, 0).x, depth);
    EACH_BLOCK
    for (int j = 0; j < BLOCKS_ACROSS; j++) {
      load_patch_of_b(b, stage + A_BYTES, block_corner(0, j).y, depth);
      EACH_BLOCK
      for (int i = 0; i < BLOCKS_DOWN; i++)
        multiply_block(sums + (i * BLOCKS_ACROSS + j) * BLOCK_SUMS, a[i], b);
    }
  }
}

#define await_products(sums, pending)

/*
 * The primitives for AMD and Intel. Their instructions let a WAVE of work-items add a product that
 * is 16 deep to a block of BLOCK_ROWS by BLOCK_COLUMNS sums. An instruction's file defines these,
 *
 *   A_ROWS, A_DEPTHS     the patch of A that a lane holds, row by row
 *   B_DEPTHS             likewise of B, in one column
 *   ROW_OF_SUM(lane, i)  where in the block a lane's sums lie, all in the column that it has of B
 *   multiply_block       the instruction
 *
 * Successive lanes take the patches across the block first, and then along the depth. If the file
 * sets SWAPPED, the instruction gets our b as its A and our a as its B, and so sums the transpose.
 */
#define INSTRUCTION (TIER % TIER_EMULATION)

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
#else
#define HELD_LANES 1
#endif

#ifndef SWAPPED
#define SWAPPED 0
#endif
#ifndef MATRIX_KERNEL
#define MATRIX_KERNEL KERNEL
#endif
#if TILE_COLUMNS != 64 && TILE_COLUMNS != 128
#error These tiers need a power of two of columns.
#endif
#define SUM_RUN (SWAPPED ? 4 : 1)
#define BLOCK_SUMS (BLOCK_ROWS * BLOCK_COLUMNS / WAVE)

/* The part of the tile that a wave sums, and the same in the instruction's rows and columns. */
#define WAVES_ACROSS (32 / BLOCK_COLUMNS)
#define WAVE_ROWS (WAVE * WAVES_ACROSS / 2)
#define WAVE_COLUMNS (TILE_COLUMNS / WAVES_ACROSS)
#define BLOCKS_DOWN ((SWAPPED ? WAVE_COLUMNS : WAVE_ROWS) / BLOCK_ROWS)
#define BLOCKS_ACROSS ((SWAPPED ? WAVE_ROWS : WAVE_COLUMNS) / BLOCK_COLUMNS)

INLINE uint2 wave_corner(void) {
  uint wave = (uint)LOCAL_ID / WAVE;
  return (uint2)(wave / WAVES_ACROSS * WAVE_ROWS, wave % WAVES_ACROSS * WAVE_COLUMNS);
}

INLINE uint2 run_place(uint run) {
  uint lane = (uint)LOCAL_ID % WAVE, sum = run * SUM_RUN, block = sum / BLOCK_SUMS;
  uint2 place = (uint2)(block / BLOCKS_ACROSS * BLOCK_ROWS + ROW_OF_SUM(lane, sum % BLOCK_SUMS),
                        block % BLOCKS_ACROSS * BLOCK_COLUMNS + lane % BLOCK_COLUMNS);
  return wave_corner() + (SWAPPED ? place.yx : place);
}

/*
 * The byte of an element whose place is the sum of two that share no bits: a lane's own, and a
 * constant step. The permutation of chunks is then all that a lane must compute for a step.
 */
INLINE uint byte_after_step(bool deep, uint2 own, uint2 step) {
  const uint chunk_bits = 7 * 16;
  uint moved = byte_of_element(deep, step.x, step.y);
  return (byte_of_element(deep, own.x, own.y) ^ (moved & chunk_bits)) + (moved & ~chunk_bits);
}

/*
 * Defines name(words, stage, block, depth), which loads a lane's patch, `wide` by `depths`, from
 * one of the wave's blocks of a factor, each `size` wide. It reads as much of a line at once as it
 * can.
 */
#define DEFINE_PATCH_LOADER(name, of_b, size, wide, depths)                                        \
  INLINE void name(uint *words, local const uchar *stage, uint block, uint depth) {                \
    enum { DEEP = (of_b) ? B_DEEP : A_DEEP, ALONG = DEEP ? depths : wide };                        \
    enum { RUN = ALONG < 8 ? ALONG : 8, COUNT = wide * depths };                                   \
    local const uchar *slice = stage + ((of_b) ? A_BYTES : 0);                                     \
    uint corner = (of_b) ? wave_corner().y : wave_corner().x;                                      \
    UNROLL                                                                                         \
    for (int held = 0; held < HELD_LANES; held++) {                                                \
      uint lane = IS_EMULATED ? held : (uint)LOCAL_ID % WAVE, patch[COUNT];                        \
      uint2 own =                                                                                  \
          (uint2)(corner + lane % (size / wide) * wide, lane / (size / wide) * depths % 16);       \
      UNROLL                                                                                       \
      for (int i = 0; i < COUNT; i += RUN) {                                                       \
        uint2 at = DEEP ? (uint2)(i / ALONG, i % ALONG) : (uint2)(i % ALONG, i / ALONG);           \
        uint run[4], byte = byte_after_step(DEEP, own, (uint2)(block * size, depth) + at);         \
        load_local_words(run, slice + byte, 2 * RUN);                                              \
        UNROLL                                                                                     \
        for (int j = 0; j < RUN; j++)                                                              \
          patch[at.x * depths + at.y + j * (DEEP ? 1 : depths)] = run[j / 2] >> j % 2 * 16;        \
      }                                                                                            \
      UNROLL                                                                                       \
      for (int i = 0; i < COUNT / 2; i++)                                                          \
        words[held * COUNT / 2 + i] = (patch[2 * i] & 0xffff) | patch[2 * i + 1] << 16;            \
    }                                                                                              \
  }

DEFINE_PATCH_LOADER(load_patch_of_a, SWAPPED, BLOCK_ROWS, A_ROWS, A_DEPTHS)
DEFINE_PATCH_LOADER(load_patch_of_b, !SWAPPED, BLOCK_COLUMNS, 1, B_DEPTHS)

INLINE void multiply_stage(float *sums, local const uchar *stage) {
  UNROLL
  for (int depth = 0; depth < TILE_DEPTH; depth += 16) {
    uint a[BLOCKS_DOWN][HELD_LANES * A_ROWS * A_DEPTHS / 2], b[HELD_LANES * B_DEPTHS / 2];
    UNROLL
    for (int i = 0; i < BLOCKS_DOWN; i++)
      load_patch_of_a(a[i], stage, i, depth);
    UNROLL
    for (int j = 0; j < BLOCKS_ACROSS; j++) {
      load_patch_of_b(b, stage, j, depth);
      UNROLL
      for (int i = 0; i < BLOCKS_DOWN; i++)
        multiply_block(sums + (i * BLOCKS_ACROSS + j) * BLOCK_SUMS, a[i], b);
    }
  }
}

#define await_products(sums, pending)

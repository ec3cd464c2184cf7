/*
 * The primitives for AMD and Intel. Their instructions let a WAVE of work-items add a product that
 * is 16 deep to a block of BLOCK_ROWS by BLOCK_COLUMNS. An instruction's file defines these,
 *
 *   A_ROWS, A_DEPTHS     the patch of A that a lane holds, row by row
 *   B_DEPTHS             likewise of B, in one column
 *   ROW_IN_BLOCK(l, i)   the rows of lane l's accumulators, all in the column that it has of B
 *   ADJACENT_ROWS        how many of those at a time are adjacent
 *   multiply_block       the instruction
 *
 * Successive lanes take the patches across the block first, and then along the depth. With
 * SWAPPED the instruction gets our b as its A and our a as its B, and so sums the transpose.
 */
#define INSTRUCTION (TIER % TIER_EMULATION)

#if INSTRUCTION == TIER_MFMA
#include "arch/matrix/mfma.cl"
#elif INSTRUCTION == TIER_XMX8 || INSTRUCTION == TIER_XMX16
#include "arch/matrix/xmx.cl"
#elif INSTRUCTION == TIER_WMMA_RDNA3 || INSTRUCTION == TIER_WMMA_RDNA4
#include "arch/matrix/wmma.cl"
#endif

/* To be emulated, an instruction needs what the other lanes hold, so each lane loads that too. */
#if IS_EMULATED
#include "arch/matrix/specified.cl"
#define HELD_LANES WAVE
#else
#define HELD_LANES 1
#endif

#ifndef PREFERS_SWAPPED
#define PREFERS_SWAPPED 0
#endif
#ifndef TILE_KERNEL
#define TILE_KERNEL KERNEL
#endif
#if TILE_COLUMNS != 64 && TILE_COLUMNS != 128
#error These tiers need a power of two of columns.
#endif

/* Swapped, a lane has much of a few rows. */
#if BY_ROWS
#define SWAPPED 1
#else
#define SWAPPED PREFERS_SWAPPED
#endif
#define ACCUMULATOR_RUN (SWAPPED ? ADJACENT_ROWS : 1)
#define BLOCK_ACCUMULATORS (BLOCK_ROWS * BLOCK_COLUMNS / WAVE)

/* The part of a tile that a wave has, and the same in the instruction's rows and columns. */
#define WAVES_ACROSS (32 / BLOCK_COLUMNS)
#define WAVE_ROWS (WAVE * WAVES_ACROSS / 2)
#define BLOCKS_DOWN(columns) ((SWAPPED ? (columns) / WAVES_ACROSS : WAVE_ROWS) / BLOCK_ROWS)
#define BLOCKS_ACROSS(columns) ((SWAPPED ? WAVE_ROWS : (columns) / WAVES_ACROSS) / BLOCK_COLUMNS)

#define OWN_ROWS (WAVE_ROWS / BLOCK_COLUMNS)
#define ROW_STEP BLOCK_ACCUMULATORS
#define ROW_SHARERS (WAVES_ACROSS * WAVE / BLOCK_COLUMNS)
#define ROW_SHARER ((uint)LOCAL_ID / BLOCK_COLUMNS % ROW_SHARERS)

INLINE uint2 wave_corner(int columns) {
  uint wave = (uint)LOCAL_ID / WAVE;
  return (uint2)(wave / WAVES_ACROSS * WAVE_ROWS, wave % WAVES_ACROSS * (columns / WAVES_ACROSS));
}

INLINE uint2 place_of(int columns, uint i) {
  uint lane = (uint)LOCAL_ID % WAVE, block = i / BLOCK_ACCUMULATORS;
  uint2 place = (uint2)(block / BLOCKS_ACROSS(columns) * BLOCK_ROWS +
                            ROW_IN_BLOCK(lane, i % BLOCK_ACCUMULATORS),
                        block % BLOCKS_ACROSS(columns) * BLOCK_COLUMNS + lane % BLOCK_COLUMNS);
  return wave_corner(columns) + (SWAPPED ? place.yx : place);
}

/*
 * The byte of an element whose place is the sum of two that share no bits: a lane's own, and a
 * constant step. The swizzle is then all that a lane must compute for a step.
 */
INLINE uint byte_after_step(operand factor, uint2 own, uint2 step) {
  const uint chunk_bits = 7 * 16;
  uint moved = byte_of(factor, step.x, factor.first + step.y);
  return (byte_of(factor, own.x, own.y) ^ (moved & chunk_bits)) + (moved & ~chunk_bits);
}

/*
 * Loads a lane's patch, `wide` by `depths`, of the block that is `size` wide and lies `step` from
 * the wave's `corner`. It reads as much of a line at once as it can.
 */
INLINE void load_patch(uint *words, operand from, uint corner, uint2 step, int size, int wide,
                       int depths) {
  enum { MOST = 16 };
  int along = from.k_major ? depths : wide, run = along < 8 ? along : 8, count = wide * depths;
  UNROLL
  for (int held = 0; held < HELD_LANES; held++) {
    uint lane = IS_EMULATED ? held : (uint)LOCAL_ID % WAVE, patch[MOST];
    uint2 own = (uint2)(corner + lane % (size / wide) * wide, lane / (size / wide) * depths % 16);
    UNROLL
    for (int i = 0; i < MOST; i++) {
      if (i >= count || i % run)
        continue;
      uint2 at = from.k_major ? (uint2)(i / along, i % along) : (uint2)(i % along, i / along);
      uint loaded[4];
      load_local_words(loaded, from.data + byte_after_step(from, own, step + at), 2 * run);
      UNROLL
      for (int j = 0; j < 8; j++)
        if (j < run)
          patch[at.x * depths + at.y + j * (from.k_major ? 1 : depths)] =
              loaded[j / 2] >> j % 2 * 16;
    }
    UNROLL
    for (int i = 0; i < MOST / 2; i++)
      if (i < count / 2)
        words[held * count / 2 + i] = (patch[2 * i] & 0xffff) | patch[2 * i + 1] << 16;
  }
}

INLINE void multiply_operands(float *accumulators, int columns, operand a, operand b, int depth,
                              bool adds) {
  uint2 corner = SWAPPED ? wave_corner(columns).yx : wave_corner(columns);
  operand left = SWAPPED ? b : a, right = SWAPPED ? a : b;
  CLEAR_UNLESS(adds, accumulators, columns);
#if BY_ROWS /* Beside several tiles there is room for the patches of only one step. */
  NO_UNROLL
  for (int at = 0; at < depth; at += 16)
#else
  FOR_EACH_16_OF(at, depth)
#endif
  {
    uint lefts[BLOCKS_DOWN(TILE_COLUMNS)][HELD_LANES * A_ROWS * A_DEPTHS / 2];
    uint patch[HELD_LANES * B_DEPTHS / 2];
    UNROLL
    for (int i = 0; i < BLOCKS_DOWN(TILE_COLUMNS); i++)
      if (i < BLOCKS_DOWN(columns))
        load_patch(lefts[i], left, corner.x, (uint2)(i * BLOCK_ROWS, at), BLOCK_ROWS, A_ROWS,
                   A_DEPTHS);
    UNROLL
    for (int j = 0; j < BLOCKS_ACROSS(TILE_COLUMNS); j++) {
      if (j >= BLOCKS_ACROSS(columns))
        continue;
      load_patch(patch, right, corner.y, (uint2)(j * BLOCK_COLUMNS, at), BLOCK_COLUMNS, 1,
                 B_DEPTHS);
      UNROLL
      for (int i = 0; i < BLOCKS_DOWN(TILE_COLUMNS); i++)
        if (i < BLOCKS_DOWN(columns))
          multiply_block(accumulators + (i * BLOCKS_ACROSS(columns) + j) * BLOCK_ACCUMULATORS,
                         lefts[i], patch);
    }
  }
}

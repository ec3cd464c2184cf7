/*
 * AMD's WMMA, on waves of 32. RDNA 3 wants the factors whole in each half of a wave, and gives the
 * halves alternate rows of accumulators. RDNA 4 halves both the depth and the rows.
 */
#define WAVE 32
#define BLOCK_ROWS 16
#define BLOCK_COLUMNS 16
#define A_ROWS 1
#define A_DEPTHS B_DEPTHS

#if INSTRUCTION == TIER_WMMA_RDNA3
#define B_DEPTHS 16
#define ROW_IN_BLOCK(lane, i) (2 * (i) + (lane) / 16)
#define ADJACENT_ROWS 1
#define WMMA_f16(a, b, c)                                                                          \
  __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(as_half16(vload8(0, a)), as_half16(vload8(0, b)), c)
#define WMMA_bf16(a, b, c)                                                                         \
  __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(as_short16(vload8(0, a)), as_short16(vload8(0, b)), c)
#else
/* The instruction counts a lane's depths in two runs of 4. Both factors agree, so one run will do.
 */
#define B_DEPTHS 8
#define ROW_IN_BLOCK(lane, i) ((lane) / 16 * 8 + (i))
#define ADJACENT_ROWS 4
#define WMMA_f16(a, b, c)                                                                          \
  __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(as_half8(vload4(0, a)), as_half8(vload4(0, b)), \
                                                   c)
#define WMMA_bf16(a, b, c)                                                                         \
  __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(as_short8(vload4(0, a)),                       \
                                                    as_short8(vload4(0, b)), c)
#endif

#if !IS_EMULATED
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

INLINE void multiply_block(float *c, const uint *a, const uint *b) {
  vstore8(JOIN(WMMA_, OPERAND)(a, b, vload8(0, c)), 0, c);
}
#endif

/* AMD's MFMA, from CDNA 2: each quarter of a wave of 64 has 4 depths, and 4 rows of accumulators.
 */
#define WAVE 64
#define BLOCK_ROWS 16
#define BLOCK_COLUMNS 16
#define A_ROWS 1
#define A_DEPTHS 4
#define B_DEPTHS 4
#define ROW_IN_BLOCK(lane, i) ((lane) / 16 * 4 + (i))
#define ADJACENT_ROWS 4

#if !IS_EMULATED
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define MFMA_f16(a, b, c)                                                                          \
  __builtin_amdgcn_mfma_f32_16x16x16f16(as_half4(a), as_half4(b), c, 0, 0, 0)
#define MFMA_bf16(a, b, c)                                                                         \
  __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(as_short4(a), as_short4(b), c, 0, 0, 0)

#if defined(__gfx90a__) && SAME_DTYPE(T, f16)
/*
 * This chip's f16 instruction flushes subnormal factors, as small gradients often are, to zero. Its
 * f32 instruction keeps them, has the same layout, and takes one of each lane's depths at a time.
 */
INLINE void multiply_block(float *c, const uint *a, const uint *b) {
  float4 sum = vload4(0, c);
  UNROLL
  for (int i = 0; i < 4; i++)
    sum = __builtin_amdgcn_mfma_f32_16x16x4f32(UNPACK(T, a, i), UNPACK(T, b, i), sum, 0, 0, 0);
  vstore4(sum, 0, c);
}
#else
INLINE void multiply_block(float *c, const uint *a, const uint *b) {
  vstore4(JOIN(MFMA_, OPERAND)(vload2(0, a), vload2(0, b), vload4(0, c)), 0, c);
}
#endif
#endif

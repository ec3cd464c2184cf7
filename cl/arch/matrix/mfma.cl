/* AMD's MFMA, from CDNA 2: each quarter of a wave of 64 has 4 depths, and 4 rows of sums. */
#define WAVE 64
#define BLOCK_ROWS 16
#define BLOCK_COLUMNS 16
#define A_ROWS 1
#define A_DEPTHS 4
#define B_DEPTHS 4
#define ROW_OF_SUM(lane, i) ((lane) / 16 * 4 + (i))

#if !IS_EMULATED
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define MFMA_f16(a, b, sums)                                                                       \
  __builtin_amdgcn_mfma_f32_16x16x16f16(as_half4(a), as_half4(b), sums, 0, 0, 0)
#define MFMA_bf16(a, b, sums)                                                                      \
  __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(as_short4(a), as_short4(b), sums, 0, 0, 0)

INLINE void multiply_block(float *sums, const uint *a, const uint *b) {
  vstore4(JOIN(MFMA_, T)(vload2(0, a), vload2(0, b), vload4(0, sums)), 0, sums);
}
#endif

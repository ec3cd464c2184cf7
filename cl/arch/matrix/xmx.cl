/*
 * Intel's XMX, on the device's smallest sub-group. A lane has a column of B and of the
 * accumulators, and its share of the depth in all 8 rows of A.
 */
#define WAVE (INSTRUCTION == TIER_XMX8 ? 8 : 16)
#define BLOCK_ROWS 8
#define BLOCK_COLUMNS WAVE
#define A_ROWS 8
#define A_DEPTHS (16 / WAVE)
#define B_DEPTHS 16
#define ROW_IN_BLOCK(lane, i) (i)
#define ADJACENT_ROWS 4

/* A patch is loaded in vectors if A's lines run across the depth, and B's along it. */
#define PREFERS_SWAPPED (A_K_MAJOR && !B_K_MAJOR)

#if !IS_EMULATED
/* Half the threads get twice the registers, 256. Local memory would keep the others idle anyway. */
#define TILE_KERNEL                                                                                \
  __attribute__((intel_reqd_sub_group_size(WAVE), annotate("num-thread-per-eu 4"))) KERNEL

#define XMX_f16 intel_sub_group_f16_f16_matrix_mad_k16
#define XMX_bf16 intel_sub_group_bf16_bf16_matrix_mad_k16
#define XMX JOIN(XMX_, OPERAND)

/* Some compilers have the functions, but do not declare them. */
__attribute__((overloadable)) float8 XMX(int8 a, int8 b, float8 c);
__attribute__((overloadable)) float8 XMX(short8 a, int8 b, float8 c);

INLINE void multiply_block(float *c, const uint *a, const uint *b) {
#if WAVE == 8
  int8 rows = as_int8(vload8(0, a));
#else
  short8 rows = as_short8(vload4(0, a));
#endif
  vstore8(XMX(rows, as_int8(vload8(0, b)), vload8(0, c)), 0, c);
}
#endif

/*
 * A factor in local memory, as matrix instructions want it: panels of `lines` lines, each of 64
 * elements, 128 bytes. The 16-byte chunks of a line are swizzled by its number, so that a column of
 * chunks lies in all the banks. The lines run along the depth if it is K-major, else across it.
 */
#include "common/dtypes.cl"

/* The dtype of its elements. An f32 factor comes as terms: see tile/loader_terms.cl. */
#if SAME_DTYPE(T, f32)
#define OPERAND bf16
#else
#define OPERAND T
#endif

/* No product of operands is deeper. */
#ifndef OPERAND_DEPTH
#define OPERAND_DEPTH 64
#endif

#define FOR_EACH_16_OF(at, depth)                                                                  \
  UNROLL                                                                                           \
  for (int at = 0; at < OPERAND_DEPTH; at += 16)                                                   \
    if (at < (depth))

/* All but `data` are constants. It is aligned to 1,024 bytes. */
typedef struct operand {
  local const uchar *data;
  int lines;
  bool k_major;
  int first; /* The depth at which a product begins to read it, a multiple of 16. */
} operand;

INLINE uint byte_in_panels(int lines, uint line, uint element) {
  return element / 64 * lines * 128 + line * 128 + (element % 64 * 2 ^ line % 8 * 16);
}

INLINE uint byte_of(operand factor, uint across, uint depth) {
  return factor.k_major ? byte_in_panels(factor.lines, across, depth)
                        : byte_in_panels(factor.lines, depth, across);
}

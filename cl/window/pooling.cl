/* The arithmetic of pooling elements of the dtype T. */
#include "arch/divide_sqrt.cl"
#include "common/dtypes.cl"
#include "common/fault.cl"

typedef VALUE(T) real;

/* The last parameters of a backward kernel. */
#if MAXIMUM
#define FAULT_OF_INDICES , FAULT
#else
#define FAULT_OF_INDICES
#endif

/* PyTorch's rule, in row-major order: the first of equal maxima wins, and the last NaN. */
INLINE bool beats(real challenger, real holder) {
  return challenger > holder || challenger != challenger;
}

/* What a window from `start` adds to its divisor, if `margin` elements of padding count. */
INLINE index_t counted(index_t start, index_t taps, index_t size, index_t margin) {
  return min(start + taps, size + margin) - max(start, -margin);
}

/* A reciprocal can be shared, and its error vanishes in the rounding to 16 bits. */
INLINE real ratio(real value, real count) {
  return sizeof(T) == 2 ? value * (1 / count) : QUOTIENT(value, count);
}

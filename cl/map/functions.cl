/* What expressions can use beside OpenCL's own functions. `real` is the type of the arithmetic. */
#include "arch/math.cl"
#include "common/dtypes.cl"

typedef VALUE(COMMON) real;

/* Arithmetic in `modular` wraps, where an overflow of signed integers would be undefined. */
#if IS_FLOAT(COMMON)
typedef real modular;
#define IF_FLOAT(of_floats, of_integers) (of_floats)
#else
#if SAME_DTYPE(COMMON, i64)
typedef ulong modular;
#else
typedef uint modular;
#endif
#define IF_FLOAT(of_floats, of_integers) (of_integers)
#endif

/* These three give NaN if an argument is NaN. */
INLINE real maximum(real a, real b) {
  return a > b || a != a ? a : b;
}

INLINE real minimum(real a, real b) {
  return a < b || a != a ? a : b;
}

INLINE real clamped(real x, real low, real high) {
  return minimum(high, maximum(low, x));
}

/* Word number `counter` of the SplitMix64 sequence that starts at `key`. */
INLINE ulong random_word(ulong key, ulong counter) {
  ulong z = key + (counter + 1) * 0x9e3779b97f4a7c15UL;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9UL;
  z = (z ^ z >> 27) * 0x94d049bb133111ebUL;
  return z ^ z >> 31;
}

#include "map/division.cl"

#if IS_FLOAT(COMMON)
#include "map/activations.cl"

#define power pow
#else
/* A negative power is cut towards 0. */
INLINE real power(real base, real exponent) {
  if (exponent < 0 && base != 1 && base != -1)
    return 0;
  modular result = 1;
  for (modular square = base, bits = exponent; bits; square *= square, bits >>= 1)
    result *= bits & 1 ? square : 1;
  return result;
}
#endif

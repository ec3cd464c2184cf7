/* Random numbers from random words, in the `real` of functions.cl. */
#include "common/random.cl"

#if IS_FLOAT(COMMON)

/* Strictly between 0 and 1. */
INLINE real fraction_of(ulong word) {
  return fmin((real)(word | 1) * 0x1p-64f, nextafter((real)1, (real)0));
}

/* Rounding to the dtype must not reach `high`. */
INLINE real uniform_between(ulong word, real low, real high) {
  real x = ROUND(COMMON, low + (high - low) * fraction_of(word));
  return x < ROUND(COMMON, high) ? x : low;
}

/* By Box and Muller. */
INLINE real standard_normal(ulong word) {
  return sqrt(-2 * log(fraction_of(word))) * cospi(2 * fraction_of(random_word(word, 0)));
}

#else

/* A `count` of 0 stands for 2^64. */
INLINE real integer_from(ulong word, ulong first, ulong count) {
  return first + (count ? mul_hi(word, count) : word);
}

#endif

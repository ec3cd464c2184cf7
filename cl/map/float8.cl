/* Conversions between f32 and the bits of the two fp8 dtypes, rounding to nearest even. */
#include "arch/half.cl"

INLINE float f8_e5m2_widen(int bits) {
  return f16_widen(bits << 8);
}

/* As an f16, its exponent has a bias that is too large by 8. */
INLINE float f8_e4m3_widen(int bits) {
  return (bits & 0x7f) == 0x7f ? NAN : 256 * f16_widen((bits & 0x80) << 8 | (bits & 0x7f) << 7);
}

/* `overflow` is the code of all that is too large. */
INLINE int f8_narrow(float value, int fraction_bits, int bias, int overflow) {
  uint size = as_uint(value) & 0x7fffffff, dropped = 23 - fraction_bits;
  int normal = ((size + (1U << (dropped - 1)) - 1 + (size >> dropped & 1)) >> dropped) -
               ((127 - bias) << fraction_bits);
  int code = size >> 23 > 127 - bias
                 ? min(normal, overflow)
                 : (int)rint(as_float(size) * (1 << (bias - 1 + fraction_bits)));
  return as_uint(value) >> 31 << 7 | (size > 0x7f800000 ? 0x7f : code);
}

INLINE int f8_e5m2_narrow(float value) {
  return f8_narrow(value, 2, 15, 0x7c);
}

INLINE int f8_e4m3_narrow(float value) {
  return f8_narrow(value, 3, 7, 0x7e);
}

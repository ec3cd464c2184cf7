/*
 * Correctly rounded division and square root. OpenCL lets f32's `/` be 2.5 ulp off, so that x / x
 * need not be 1, and its sqrt 3 ulp. They remain for values that are only steps on the way to a
 * result. The host defines HAS_EXACT_DIVISION where it has had the driver round them correctly.
 */
#include "common/base.cl"

/* For f32 and f64. OpenCL always rounds the latter correctly. */
#define QUOTIENT(a, b) (sizeof((a) / (b)) == 4 ? f32_quotient(a, b) : (a) / (b))
#define SQUARE_ROOT(x) (sizeof(x) == 4 ? f32_square_root(x) : sqrt(x))

#if HAS_EXACT_DIVISION

INLINE float f32_quotient(float a, float b) {
  return a / b;
}

INLINE float f32_square_root(float x) {
  return sqrt(x);
}

#elif HAS_PTX && !DIVISION_ERROR

INLINE float f32_quotient(float a, float b) {
  float result;
  __asm__("div.rn.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
}

INLINE float f32_square_root(float x) {
  float result;
  __asm__("sqrt.rn.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

#else

/*
 * The device estimates the result's significand, and the remainder corrects it. That is found in
 * integers, since the devices that come here may flush subnormals or emulate fma.
 */

/* The size of a finite number other than 0: significand * 2^(exponent - 23). */
typedef struct {
  uint significand; /* Of 24 bits. */
  int exponent;
} f32_parts;

INLINE f32_parts f32_parts_of(float x) {
  uint size = as_uint(x) & 0x7fffffff;
  int shift = max((int)clz(size) - 8, 0); /* For a subnormal. */
  return (f32_parts){(size << shift & 0x7fffff) | 0x800000,
                     max((int)(size >> 23), 1) - shift - 127};
}

/* The bits of the f32 nearest to (estimate + rest) * 2^(exponent - 24), where |rest| < 1. */
INLINE uint f32_nearest(uint estimate, int sign_of_rest, int exponent) {
  uint digits = 2 * estimate + clamp(sign_of_rest, -1, 1);
  int field = clamp(exponent + 127, -25, 255), dropped = max(3 - field, 2);
  uint rounded = (digits + (1U << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
  return min(((uint)max(field - 1, 0) << 23) + rounded, 0x7f800000U);
}

INLINE bool is_finite_and_nonzero(float x) {
  return (as_uint(x) & 0x7fffffff) - 1 < 0x7f7fffff;
}

/* Beside a zero, an infinity or NaN, only the sign of any other number matters. */
INLINE float sign_or_special(float x) {
  return is_finite_and_nonzero(x) ? as_float((as_uint(x) & 0x80000000) | 0x3f800000) : x;
}

/* For tests, up to DIVISION_ERROR ulp off in either direction. */
INLINE float spoiled(float estimate) {
  return as_float(as_uint(estimate) + as_uint(estimate) % (2 * DIVISION_ERROR + 1) -
                  DIVISION_ERROR);
}

INLINE float f32_quotient(float a, float b) {
  f32_parts top = f32_parts_of(a), bottom = f32_parts_of(b);
  int doubled = top.significand < bottom.significand;
  uint dividend = top.significand << doubled, divisor = bottom.significand;
  float reciprocal = spoiled(1 / (float)divisor);
  uint estimate = (uint)((float)dividend * 0x1p24f * reciprocal);
  estimate += (int)rint((int)((dividend << 24) - estimate * divisor) * reciprocal);
  uint size = f32_nearest(estimate, (dividend << 24) - estimate * divisor,
                          top.exponent - bottom.exponent - doubled);
  float special = sign_or_special(a) / sign_or_special(b);
  bool is_ordinary = is_finite_and_nonzero(a) & is_finite_and_nonzero(b);
  return as_float(is_ordinary ? size | ((as_uint(a) ^ as_uint(b)) & 0x80000000) : as_uint(special));
}

INLINE float f32_square_root(float x) {
  f32_parts parts = f32_parts_of(x);
  uint square = parts.significand << (parts.exponent & 1);
  float root = spoiled(sqrt((float)square * 0x1p25f));
  uint estimate = (uint)root;
  estimate += (int)rint((int)((square << 25) - estimate * estimate) / (2 * root));
  uint bits = f32_nearest(estimate, (square << 25) - estimate * estimate, parts.exponent >> 1);
  bool is_ordinary = is_finite_and_nonzero(x) & (as_int(x) > 0);
  return is_ordinary ? as_float(bits) : sqrt(sign_or_special(x));
}

#endif

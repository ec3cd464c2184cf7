/* Quick f32 functions, good to about 2 ulp, that may flush subnormal values to zero. */
#include "common/base.cl"

#if HAS_PTX

INLINE float quick_exp2(float x) {
  float result;
  __asm__("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

INLINE float quick_reciprocal(float x) {
  float result;
  __asm__("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
  return result;
}

#else

/* Not the native_ functions, of which OpenCL promises neither the accuracy nor the range. */
INLINE float quick_exp2(float x) {
  return exp2(x);
}

INLINE float quick_reciprocal(float x) {
  return 1 / x;
}

#endif

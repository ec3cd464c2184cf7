/* e to a power, cheaply: the relative error grows with the power, as that of rounding it does. */
#include "common/base.cl"

INLINE float quick_exp(float power) {
#if HAS_PTX
  float value;
  __asm__("ex2.approx.ftz.f32 %0, %1;" : "=f"(value) : "f"(power * M_LOG2E_F));
  return value;
#else
  return exp2(power * M_LOG2E_F);
#endif
}

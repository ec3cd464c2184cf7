/* Conversions between f32 and the bits of f16 and bf16, rounding to nearest even. */
#include "common/base.cl"

#if HAS_PTX

INLINE float f16_widen(ushort bits) {
  float value;
  __asm__("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

INLINE uint f16_narrow_pair(float low, float high) {
  uint bits;
  __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
  return bits;
}

INLINE uint bf16_narrow_pair(float low, float high) {
  uint bits;
  __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
  return bits;
}

/* Rounds towards zero instead, and takes an infinity for the largest number. */
INLINE uint bf16_cut_pair(float low, float high) {
  uint bits;
  __asm__("cvt.rz.satfinite.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
  return bits;
}

INLINE ushort f16_narrow(float value) {
  return (ushort)f16_narrow_pair(value, 0);
}
INLINE ushort bf16_narrow(float value) {
  return (ushort)bf16_narrow_pair(value, 0);
}

#else

#if HAS_FP16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
INLINE float f16_widen(ushort bits) {
  return as_half(bits);
}
INLINE ushort f16_narrow(float value) {
  return as_ushort((half)value);
}
#elif defined(__F16C__) && defined(__clang__)
/* PoCL's vload_half is a long function. These are an instruction each, which can be vectorised. */
INLINE float f16_widen(ushort bits) {
  return __builtin_load_halff((const half *)&bits);
}

INLINE ushort f16_narrow(float value) {
  ushort bits;
  __builtin_store_halff(value, (half *)&bits);
  return bits;
}
#else
/* On a private copy: vload_half on global memory reaches a third of an H100's bandwidth. */
INLINE float f16_widen(ushort bits) {
  return vload_half(0, (const half *)&bits);
}

INLINE ushort f16_narrow(float value) {
  ushort bits;
  vstore_half_rte(value, 0, (half *)&bits);
  return bits;
}
#endif

INLINE ushort bf16_narrow(float value) {
  uint bits = as_uint(value);
  return value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

INLINE uint f16_narrow_pair(float low, float high) {
  return f16_narrow(low) | (uint)f16_narrow(high) << 16;
}

INLINE uint bf16_narrow_pair(float low, float high) {
  return bf16_narrow(low) | (uint)bf16_narrow(high) << 16;
}

INLINE uint bf16_cut_pair(float low, float high) {
  uint2 bits = as_uint2(fmin(fmax((float2)(low, high), -FLT_MAX), FLT_MAX));
  return bits.x >> 16 | (bits.y & 0xffff0000U);
}

#endif

INLINE float bf16_widen(ushort bits) {
  return as_float((uint)bits << 16);
}

/* Tagged values, and the conversion of numbers to dtypes. */
#include "core/scalar.h"

#include "core/dtype.h"
#include "core/error.h"

#include <float.h>
#include <math.h>
#include <string.h>

clops_value clops_none(void) {
  return (clops_value){.kind = CLOPS_KIND_NONE};
}
clops_value clops_bool(bool value) {
  return (clops_value){CLOPS_KIND_BOOL, {.integer = value}};
}
clops_value clops_int(int64_t value) {
  return (clops_value){CLOPS_KIND_INT, {.integer = value}};
}
clops_value clops_float(double value) {
  return (clops_value){CLOPS_KIND_FLOAT, {.real = value}};
}

clops_value clops_tensor_value(const clops_tensor *tensor) {
  return tensor ? (clops_value){CLOPS_KIND_TENSOR, {.tensor = tensor}} : clops_none();
}

double scalar_real(clops_scalar number) {
  return number.kind == CLOPS_KIND_FLOAT ? number.as.real : (double)number.as.integer;
}

int64_t scalar_integer(clops_scalar number) {
  if (number.kind != CLOPS_KIND_FLOAT)
    return number.as.integer;
  if (fabs(number.as.real) < 0x1p63)
    return (int64_t)number.as.real;
  return number.as.real > 0 ? INT64_MAX : INT64_MIN;
}

static double largest_finite(clops_dtype dtype) {
  switch (dtype) {
  case CLOPS_F16: return 65504;
  case CLOPS_BF16: return 0x1.fep127;
  case CLOPS_F32: return FLT_MAX;
  default: return DBL_MAX;
  }
}

/* Rounds to nearest even, through f32 as PyTorch does. */
static double round_to_half(float value, clops_dtype dtype) {
  if (!isfinite(value) || value == 0)
    return value;
  int fraction_bits = dtype == CLOPS_F16 ? 10 : 7, least_exponent = dtype == CLOPS_F16 ? -14 : -126;
  int exponent = ilogbf(value) < least_exponent ? least_exponent : ilogbf(value);
  double spacing = ldexp(1, exponent - fraction_bits);
  double rounded = nearbyint(value / spacing) * spacing;
  return fabs(rounded) > largest_finite(dtype) ? copysignf(INFINITY, value) : rounded;
}

clops_scalar scalar_cast(clops_scalar number, clops_dtype dtype) {
  switch (dtype) {
  case CLOPS_B8: return clops_bool(scalar_real(number) != 0);
  case CLOPS_U8: return clops_int((uint8_t)scalar_integer(number));
  case CLOPS_I8: return clops_int((int8_t)scalar_integer(number));
  case CLOPS_I16: return clops_int((int16_t)scalar_integer(number));
  case CLOPS_I32: return clops_int((int32_t)scalar_integer(number));
  case CLOPS_I64: return clops_int(scalar_integer(number));
  case CLOPS_F16:
  case CLOPS_BF16: return clops_float(round_to_half((float)scalar_real(number), dtype));
  case CLOPS_F32: return clops_float((float)scalar_real(number));
  default: return clops_float(scalar_real(number));
  }
}

/* For a value that f16 holds exactly. */
static int64_t f16_bits(double value) {
  int64_t sign = signbit(value) ? 0x8000 : 0;
  if (!isfinite(value))
    return sign | (isnan(value) ? 0x7e00 : 0x7c00);
  int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
  /* A normal value's leading 1 carries into the exponent's field. */
  return sign | ((int64_t)(exponent + 14) * 1024 + (int64_t)ldexp(fabs(value), 10 - exponent));
}

clops_scalar scalar_bits(clops_scalar number, clops_dtype dtype) {
  clops_scalar cast = scalar_cast(number, dtype);
  if (dtype == CLOPS_F16)
    return clops_int(f16_bits(cast.as.real));
  if (dtype == CLOPS_BF16 || dtype == CLOPS_F32) {
    float single = (float)cast.as.real;
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    return clops_int(dtype == CLOPS_BF16 ? bits >> 16 : bits);
  }
  return clops_int(cast.as.integer); /* For f64 the union gives the bits. */
}

static bool fits(clops_scalar number, clops_dtype dtype) {
  double real = scalar_real(number);
  if (dtype_in(dtype, FLOATS))
    return !isfinite(real) || fabs(real) <= largest_finite(dtype);
  if (dtype == CLOPS_B8 || (dtype == CLOPS_I64 && number.kind != CLOPS_KIND_FLOAT))
    return true;
  if (dtype == CLOPS_U8) /* Negative integers may wrap. */
    return real <= UINT8_MAX && real >= (number.kind == CLOPS_KIND_FLOAT ? 0 : -UINT8_MAX);
  double half_range = ldexp(1, 8 * dtype_size(dtype) - 1);
  return real >= -half_range && real <= half_range - 1;
}

clops_status scalar_check_fits(const char *name, clops_scalar number, clops_dtype dtype) {
  REQUIRE(fits(number, dtype), "%s is %.10g, which overflows %s", name, scalar_real(number),
          clops_dtype_name(dtype));
  return CLOPS_OK;
}

/* Single elements on the host: their values, their bytes, and rounding to a dtype. */
#ifndef REFERENCE_NUMBER_H
#define REFERENCE_NUMBER_H

#include <clops/dtype.h>

/* The value of an element of any dtype. */
typedef struct number {
  bool is_integer; /* Booleans are integers. */
  int64_t integer;
  double real; /* Set for integers too. */
  double imaginary;
} number;

static inline number integer_number(int64_t value) {
  return (number){.is_integer = true, .integer = value, .real = (double)value};
}

static inline number real_number(double value) {
  return (number){.real = value};
}

/* b8 included. */
static inline bool holds_integers(clops_dtype dtype) {
  return dtype >= CLOPS_B8 && dtype <= CLOPS_I64;
}

static inline bool holds_floats(clops_dtype dtype) {
  return dtype >= CLOPS_F16 && dtype <= CLOPS_F64;
}

static inline bool holds_complex(clops_dtype dtype) {
  return dtype >= CLOPS_C32;
}

/* The dtype of each half of a complex element. Any other dtype is its own part. */
clops_dtype part_dtype(clops_dtype dtype);

/* The dtype in which sums and formulas are computed: f32 for f16 and bf16, else `dtype`. */
clops_dtype computing_dtype(clops_dtype dtype);

/* PyTorch's promote_types. */
clops_dtype promoted_dtype(clops_dtype a, clops_dtype b);

/* The nearest value of a floating-point dtype, ties to even; an infinity past its range. */
double rounded_to(clops_dtype dtype, double value);

/* A cast: floats round, integers wrap, floats become integers by truncation, b8 tests for 0. */
number number_cast(number value, clops_dtype dtype);

/* Whether PyTorch's checked conversion of a Scalar to `dtype` succeeds. */
bool number_fits(number value, clops_dtype dtype);

number number_load(clops_dtype dtype, const void *element);

/* Casts, and writes the element's bytes. */
void number_store(clops_dtype dtype, void *element, number value);

/* Arithmetic modulo 2^64, as on the device. In C a signed overflow is undefined. */
static inline int64_t wrapping_add(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline int64_t wrapping_multiply(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a * (uint64_t)b);
}

#endif

/* How far a computed element may lie from the reference's value. docs/checking.md gives reasons. */
#ifndef REFERENCE_TOLERANCE_H
#define REFERENCE_TOLERANCE_H

#include "cases/support.h"
#include "reference/extents.h"
#include "reference/number.h"

typedef struct expectation {
  int64_t position;
  number value;
  double tolerance; /* 0: exactly. */
} expectation;

/*
 *   2 * epsilon(dtype) * |value|                                      for rounding the result
 * + epsilon(computing dtype) * (16 * magnitude + sqrt(length) * |value|)  for the arithmetic
 * + the dtype's smallest step                                         for underflow
 */
double tolerance_of(clops_dtype dtype, double value, double magnitude, int64_t length);

/* Compares one element of a result. NaN must meet NaN, and an infinity the same infinity. */
bool expectation_is_met(const expectation *expected, number got, clops_dtype dtype,
                        const extents *shape, problem *why);

#endif

/* What a device can do at best, measured. */
#ifndef CHECK_DEVICE_LIMITS_H
#define CHECK_DEVICE_LIMITS_H

#include "check/harness.h"

typedef struct device_limits {
  double bytes_per_second;     /* Read and written, by a copy. */
  double flop_per_second;      /* Of f32 multiply-adds. */
  double half_flop_per_second; /* Of f16 and bf16, where matrix units can do more. */
} device_limits;

/* The context must allow profiling. */
bool measure_limits(harness *tools, device_limits *limits, problem *why);

/*
 * Adds the limit for f16 and bf16. OpenCL has no portable way to matrix units, so this is the
 * library's own best rate in a large f16 product, or that of the multiply-adds if it is higher.
 */
void measure_half_limit(harness *tools, clops_buffer *flush_buffer, device_limits *limits);

#endif

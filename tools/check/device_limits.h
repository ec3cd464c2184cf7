/* What a device can do at best, measured. */
#ifndef CHECK_DEVICE_LIMITS_H
#define CHECK_DEVICE_LIMITS_H

#include "check/harness.h"

typedef struct device_limits {
  double bytes_per_second; /* Read and written, by a copy. */
  double flop_per_second;  /* Of f32 multiply-adds. Matrix units can do more. */
} device_limits;

/* The context must allow profiling. */
bool measure_limits(harness *tools, device_limits *limits, problem *why);

#endif

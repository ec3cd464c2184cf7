/*
 * Judging random results by their distribution. Each value stands for a span of the cumulative
 * probability, and points taken at random from those spans must be uniform.
 */
#ifndef REFERENCE_DISTRIBUTION_H
#define REFERENCE_DISTRIBUTION_H

#include "reference/reference.h"

typedef struct span {
  double low, high;
} span;

/* An empty span says that the value cannot be drawn. */
typedef span (*span_of_value)(reference_call *call, int64_t position, double value);

bool judge_spans(reference_call *call, const host_tensor *values, span_of_value span_of,
                 problem *why);

/* The last of the integers from 0 on that a real dtype holds. */
double counts_up_to(clops_dtype dtype);

#endif

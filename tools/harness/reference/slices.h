/* What references of reductions share. A unit is one result, made of a slice of `self`. */
#ifndef REFERENCE_SLICES_H
#define REFERENCE_SLICES_H

#include "reference/reference.h"

typedef struct slices {
  const host_tensor *self;
  clops_dtype dtype; /* What the elements are cast to. */
  /* The input's shape with 1 for each reduced dimension, and with 1 for each of the others. */
  extents kept, reduced;
  extents result;
  int64_t length;
} slices;

/* Reads whichever of dim, keepdim and dtype the operator has, and splits the work. */
bool plan_slices(reference_call *call);

slices *slices_of(reference_call *call);
number slice_element(const slices *all, int64_t slice, int64_t element);

/* For a vector norm, of the call's order, of `length` elements that are cast to `dtype`. */
bool check_norm(reference_call *call, clops_dtype own, clops_dtype dtype, int64_t length);
double slice_norm(const reference_call *call, const slices *all, int64_t slice);

#endif

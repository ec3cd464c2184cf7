/* Numbers that are passed as arguments, and their conversion to dtypes. */
#ifndef CORE_SCALAR_H
#define CORE_SCALAR_H

#include <clops/tensor.h>

double scalar_real(clops_scalar number);

/* A float is cut towards zero, and stops at the ends of i64. */
int64_t scalar_integer(clops_scalar number);

/* What a tensor of a real dtype would hold: rounded, wrapped, or made 0 or 1. */
clops_scalar scalar_cast(clops_scalar number, clops_dtype dtype);

/* The bits of scalar_cast as they lie in memory, to be written through dtype_of_bits. */
clops_scalar scalar_bits(clops_scalar number, clops_dtype dtype);

/* Refuses a number that overflows a real dtype, as PyTorch does for fill values. */
clops_status scalar_check_fits(const char *name, clops_scalar number, clops_dtype dtype);

#endif

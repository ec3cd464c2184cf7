/* The reduce engine: one result for each position along the dimensions that are kept. */
#ifndef ENGINES_REDUCE_H
#define ENGINES_REDUCE_H

#include "runtime/call/call.h"

enum { ALL_DIMS = (1 << CLOPS_MAX_RANK) - 1 };

/* How terms are combined into a total. */
enum reducer {
  REDUCE_SUM,
  REDUCE_PRODUCT,
  /* NaN wins. The second result is the first index of the total, along the one dimension. */
  REDUCE_MAX,
  REDUCE_MIN,
  /* The total is the sum of squared deviations from the mean, and the second result the mean. */
  REDUCE_MOMENTS
};

typedef struct reduce_job {
  enum reducer reducer;
  /* Inputs of any layout. `b` is optional, and has the shape of `a`. */
  const clops_tensor *a, *b;
  /* The reduced dimensions: bit 1 << dim for each. */
  unsigned dims;
  /* Inputs are rounded to this real dtype, and all is then computed in its VALUE type. */
  clops_dtype dtype;
  /*
   * String constants in OpenCL C: what is reduced, in `a`, `b` and `p`, and what becomes of the
   * reducer's `total` and `p`. NULL stands for "a", and for "total".
   */
  const char *term, *finish;
  /* A number for those two, and every result of an empty reduction. Both are 0 unless set. */
  clops_scalar p, if_empty;
  /*
   * Results of any real dtype and layout, shaped like the kept dimensions, with or without sizes of
   * 1 between them. `second` is optional: see enum reducer.
   */
  const clops_tensor *out, *second;
} reduce_job;

/* A `finish` that divides by p, so that sums share their programs with means. */
#define SUM_OR_MEAN "IS_FLOAT(COMMON) && p != 1 ? (real)QUOTIENT(total, p) : total"

clops_status reduce_run(op_call *call, const reduce_job *job);

/* Sums over `dims`, in the precision that `out` is computed in. */
clops_status sum_tensor(op_call *call, const clops_tensor *from, unsigned dims,
                        const clops_tensor *out);

/* How many elements go into each result. */
int64_t reduced_count(const clops_tensor *tensor, unsigned dims);

#endif

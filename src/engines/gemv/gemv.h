/* The GEMV engine: products of few rows, which take as long as reading the second factor. */
#ifndef ENGINES_GEMV_H
#define ENGINES_GEMV_H

#include "engines/tile/quantised.h"

/* out = alpha * a * b + beta * bias, in f16, bf16 or f32. All have rank 3, and none is empty. */
typedef struct gemv {
  clops_tensor a;    /* [batch, rows, depth] */
  clops_tensor b;    /* [batch, depth, columns] */
  clops_tensor out;  /* [batch, rows, columns] */
  clops_tensor bias; /* Like out, or an empty slot. */
  double alpha, beta;
  /*
   * Optional. Then alpha is 1, and `b` is the transposed values of int8, or just a K-major layout
   * for int4, which needs `a` in rows that are dense and aligned to 16 bytes.
   */
  const quantised *weights;
} gemv;

/* If so, a product is faster here than in tiles. This may run a self-test. */
bool gemv_uses_matrix_units(op_call *call, const gemv *job);

/* Whether it is so without them, given few enough rows. */
bool gemv_suits(const op_call *call, const gemv *job);

clops_status gemv_run(op_call *call, const gemv *job);

#endif

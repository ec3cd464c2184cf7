/* CLBlast's GEMM, if the library was built with it. */
#ifndef RUNTIME_DEVICE_CLBLAST_H
#define RUNTIME_DEVICE_CLBLAST_H

#include "runtime/call.h"

/*
 * out = alpha * a * b + beta * out, for f32 or f64 tensors of [batch, rows, columns] that have from
 * 1 to INT32_MAX elements. All start at offset 0 and are contiguous, except that a factor whose
 * `transposed` flag is set has its last two dimensions exchanged in memory.
 */
typedef struct clblast_product {
  clops_tensor a, b, out;
  bool a_transposed, b_transposed;
  double alpha, beta;
} clblast_product;

clops_status clblast_multiply(op_call *call, const clblast_product *job);

/* Empties CLBlast's global cache of programs, which would keep a cl_context alive. */
void clblast_let_go(void);

#endif

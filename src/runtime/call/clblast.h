/* Launching CLBlast's GEMM, if the library was built with it. */
#ifndef RUNTIME_CALL_CLBLAST_H
#define RUNTIME_CALL_CLBLAST_H

#include "runtime/call/call.h"

/*
 * out = alpha * a * b + beta * out, for f32 or f64 tensors of [batch, rows, columns] that have from
 * 1 to INT32_MAX elements. All start at offset 0 and are contiguous, except that a factor whose
 * `transposed` flag is set has its last two dimensions exchanged in memory.
 */
typedef struct clblast_batch {
  clops_tensor a, b, out;
  bool a_transposed, b_transposed;
  double alpha, beta;
} clblast_batch;

clops_status launch_clblast(op_call *call, const clblast_batch *job);

#endif

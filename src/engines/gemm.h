/* The GEMM engine: batches of matrix products of any layout. */
#ifndef ENGINES_GEMM_H
#define ENGINES_GEMM_H

#include "runtime/call.h"

/* out = alpha * a * b + beta * bias. All tensors have rank 3 and one float dtype. */
typedef struct gemm {
  clops_tensor a;    /* [batch, rows, depth] */
  clops_tensor b;    /* [batch, depth, columns] */
  clops_tensor out;  /* [batch, rows, columns] */
  clops_tensor bias; /* Like out, or an empty slot. */
  double alpha, beta;
} gemm;

clops_status gemm_run(op_call *call, gemm job);

/* Likewise, for a product that is not empty, on a tier of gemm_tier.h, whether or not it has proved
 * itself. */
clops_status gemm_run_on(op_call *call, gemm job, int tier);

/* The portable tier of CPUs. */
clops_status gemm_run_blocked(op_call *call, const gemm *job);

bool gemm_suits_clblast(const op_call *call, const gemm *job);
clops_status gemm_run_on_clblast(op_call *call, const gemm *job);

#endif

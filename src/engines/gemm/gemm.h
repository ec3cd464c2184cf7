/* The GEMM engine: batches of matrix products of any layout. */
#ifndef ENGINES_GEMM_H
#define ENGINES_GEMM_H

#include "engines/gemm/matrices.h"
#include "gemm/problem.h"

/* out = alpha * a * b + beta * bias. All tensors have rank 3 and one float dtype. */
typedef struct gemm {
  clops_tensor a;    /* [batch, rows, depth] */
  clops_tensor b;    /* [batch, depth, columns] */
  clops_tensor out;  /* [batch, rows, columns] */
  clops_tensor bias; /* Like out, or an empty slot. */
  double alpha, beta;
} gemm;

clops_status gemm_run(op_call *call, gemm job);

/* Products are refused where this is false. */
static inline bool gemm_fits_device(const op_call *call) {
  return !call->device->gpu_shapes || group_size(call, 256) == 256;
}

/* The same for matrices with folded axes. None is empty. */
typedef struct folded_gemm {
  matrices a, b, out;
  clops_tensor bias; /* [batch, rows, columns], or an empty slot. */
  double alpha, beta;
  int64_t spare_bytes; /* The most that a split of the depth may take. */
  /*
   * This may ask for unrounded sums in place of `out`, which then gives only the
   * shape: a temporary of [batch, parts to be added, rows, at least columns].
   */
  clops_tensor *parts;
} folded_gemm;

/* What a product may take for tensor maps, beside its `spare_bytes`. */
static inline int64_t gemm_scratch_bytes(const op_call *call) {
  return compute_units(call) * 2 * TENSOR_MAP_BYTES;
}

clops_status gemm_run_folded(op_call *call, const folded_gemm *job);

/* Runs a product that is not empty on a tier of tier.h, whatever its self-test says. */
clops_status gemm_run_on(op_call *call, gemm job, int tier);

/* The kernels of GPUs, and the portable tier of CPUs. Both store along rows. */
clops_status gemm_run_tiled(op_call *call, const folded_gemm *job, int tier);
clops_status gemm_run_blocked(op_call *call, const folded_gemm *job);

/*
 * Begins the launch of a kernel that finishes a product itself: on matrix units, with the sums of
 * cl/gemm/ring.cl, in whole tiles of 64 squared. Its first parameters are the problem, a and b.
 * The caller defines T.
 */
clops_status gemm_begin_fused(launch *kernel, op_call *call, const char *name,
                              const clops_tensor *a, const clops_tensor *b, int tier,
                              int64_t *groups);

bool gemm_suits_clblast(const op_call *call, const gemm *job);
clops_status gemm_run_on_clblast(op_call *call, const gemm *job);

#endif

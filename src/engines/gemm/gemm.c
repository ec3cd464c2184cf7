/* Running a product: bringing its matrices into a form that the kernels like, and picking a tier.
 */
#include "engines/gemm/gemm.h"

#include "engines/gemm/tier.h"
#include "engines/map/copy.h"
#include "engines/map/map.h"
#include "runtime/tuning/tuning.h"

/* An unaligned factor is repacked if the product has this many millions of multiplications, */
TUNABLE(gemm_repack_work, 512, 512, 0, INT32_MAX);
/* and uses each of its elements this often. */
TUNABLE(gemm_repack_reuse, 256, 256, 0, INT32_MAX);

enum { BATCH, ROW, COLUMN };

static clops_tensor transposed(const clops_tensor *tensor) {
  return view_in_order(tensor, (const int[]){ROW, COLUMN, BATCH});
}

/* `reuse` is the other factor's size. */
static clops_status repack_if_it_pays(op_call *call, int64_t reuse, clops_tensor *factor) {
  if (reuse < TUNED(call, gemm_repack_reuse) ||
      (double)element_count(factor) * (double)reuse < (double)TUNED(call, gemm_repack_work) * 1e6)
    return CLOPS_OK;
  matrices lines = matrices_of(factor);
  bool by_rows = has_long_rows(&lines);
  clops_tensor from = by_rows ? *factor : transposed(factor), to = from;
  lines = matrices_of(&from);
  if (row_vector(&lines, 8, true) == 8)
    return CLOPS_OK;
  to.shape[COLUMN] = round_up(from.shape[COLUMN], 64);
  TRY(call_temporary(call, layout_contiguous(to.dtype, shape_of(&to)), &to));
  to.shape[COLUMN] = from.shape[COLUMN];
  *factor = by_rows ? to : transposed(&to);
  return copy_tensor(call, &from, &to);
}

/* With nothing to multiply, NaN in the factors does not count. */
static clops_status scale_bias(op_call *call, const gemm *job) {
  if (!job->bias.dtype)
    return fill_tensor(call, &job->out, clops_int(0));
  map scaling = {.expression = "a * b",
                 .dtype = job->out.dtype,
                 .inputs = {clops_tensor_value(&job->bias), clops_float(job->beta)}};
  return map_run(call, &scaling, &job->out);
}

/* Columns that are only a few elements long make poor rows. */
static bool is_column_major(const matrices *out) {
  const folded_axis *rows = &out->rows, *columns = &out->columns;
  return rows->rank > 0 && columns->rank > 0 && rows->stride[0] < columns->stride[0] &&
         (rows->rank == 1 || rows->size[0] >= 8);
}

static clops_status run_row_major(op_call *call, const folded_gemm *job, int tier) {
  if (tier == TIER_PORTABLE && !call->device->gpu_shapes && !job->parts)
    return gemm_run_blocked(call, job);
  return gemm_run_tiled(call, job, tier);
}

/* Kernels store along rows, so a column-major result is computed as its transpose. */
static clops_status run_kernels(op_call *call, const folded_gemm *job, int tier) {
  if (!is_column_major(&job->out))
    return run_row_major(call, job, tier);
  folded_gemm turned = *job;
  turned.a = matrices_transposed(job->b);
  turned.b = matrices_transposed(job->a);
  turned.out = matrices_transposed(job->out);
  if (job->bias.dtype)
    turned.bias = transposed(&job->bias);
  return run_row_major(call, &turned, tier);
}

clops_status gemm_run_on(op_call *call, gemm job, int tier) {
  if (tier == TIER_CLBLAST)
    return gemm_run_on_clblast(call, &job);
  if (tier != TIER_PORTABLE) {
    TRY(repack_if_it_pays(call, job.out.shape[COLUMN], &job.a));
    TRY(repack_if_it_pays(call, job.out.shape[ROW], &job.b));
  }
  folded_gemm folded = {matrices_of(&job.a),
                        matrices_of(&job.b),
                        matrices_of(&job.out),
                        job.bias,
                        job.alpha,
                        job.beta,
                        INT64_MAX,
                        NULL};
  return run_kernels(call, &folded, tier);
}

clops_status gemm_run(op_call *call, gemm job) {
  if (job.beta == 0)
    job.bias = (clops_tensor){0};
  if (element_count(&job.out) == 0)
    return CLOPS_OK;
  if (job.a.shape[COLUMN] == 0 || job.alpha == 0)
    return scale_bias(call, &job);
  for (;;) {
    int tier = gemm_tier_for(call, &job);
    clops_status status = gemm_run_on(call, job, tier);
    if (!gemm_tier_gives_way(call, tier, status))
      return status;
  }
}

clops_status gemm_run_folded(op_call *call, const folded_gemm *job) {
  for (;;) {
    int tier = gemm_tier_for_dtype(call, job->out.dtype);
    clops_status status = run_kernels(call, job, tier);
    if (!gemm_tier_gives_way(call, tier, status))
      return status;
  }
}

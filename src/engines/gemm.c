/* Running a product: bringing its tensors into a form that the kernels like, and launching them. */
#include "engines/gemm.h"

#include "engines/copy.h"
#include "engines/gemm_plan.h"
#include "engines/gemm_tier.h"
#include "engines/map.h"
#include "runtime/launch.h"
#include "runtime/tuning.h"

/* An unaligned factor is copied to an aligned place if the product has this many mega-multiplies,
 */
TUNABLE(gemm_repack_work, 512, 512, 0, INT32_MAX);
/* and uses each of its elements this often. */
TUNABLE(gemm_repack_reuse, 320, 320, 0, INT32_MAX);

enum { BATCH, ROW, COLUMN };

static clops_tensor transposed(const clops_tensor *matrices) {
  return view_in_order(matrices, (const int[]){ROW, COLUMN, BATCH});
}

/* A factor as [batch, size, depth]. */
typedef struct factor {
  clops_tensor tensor;
  bool deep; /* Its lines run along the depth. */
  int vector;
} factor;

static factor factor_of(clops_tensor tensor, int tier) {
  factor result = {tensor, tensor.stride[COLUMN] <= tensor.stride[ROW], 1};
  if (tensor.shape[ROW] == 1 || tensor.shape[COLUMN] == 1)
    result.deep = tensor.shape[COLUMN] == 1 ? tensor.stride[ROW] != 1 : tensor.stride[COLUMN] == 1;
  clops_tensor lines = result.deep ? tensor : transposed(&tensor);
  if (tier == TIER_PORTABLE) {
    result.vector = vector_width(&lines, 4) == 4 ? 4 : 1;
  } else {
    lines.shape[COLUMN] = 8; /* These tiers can copy part of a vector. */
    result.vector = vector_width(&lines, 8);
  }
  return result;
}

/* `reuse` is the other factor's size. */
static clops_status repack_if_it_pays(op_call *call, int tier, int64_t reuse, factor *which) {
  const clops_tensor *old = &which->tensor;
  if (tier == TIER_PORTABLE || which->vector == 8 || reuse < TUNED(call, gemm_repack_reuse) ||
      (double)element_count(old) * (double)reuse < (double)TUNED(call, gemm_repack_work) * 1e6)
    return CLOPS_OK;
  clops_tensor from = which->deep ? *old : transposed(old), to = from;
  to.shape[COLUMN] = round_up(from.shape[COLUMN], 64);
  TRY(call_temporary(call, layout_contiguous(to.dtype, shape_of(&to)), &to));
  to.shape[COLUMN] = from.shape[COLUMN];
  TRY(copy_tensor(call, &from, &to));
  *which = (factor){which->deep ? to : transposed(&to), which->deep, 8};
  return CLOPS_OK;
}

static gemm_factor factor_argument(const clops_tensor *tensor) {
  return (gemm_factor){tensor->shape[ROW], tensor->stride[BATCH], tensor->stride[ROW],
                       tensor->stride[COLUMN]};
}

static gemm_strides strides_of(const clops_tensor *tensor) {
  return (gemm_strides){tensor->stride[BATCH], tensor->stride[ROW], tensor->stride[COLUMN]};
}

static void aim_at(gemm_problem *problem, const gemm *job) {
  problem->out = strides_of(&job->out);
  problem->bias = strides_of(&job->bias);
}

/* All that cl/gemm/result.cl needs. */
static void add_result(launch *kernel, const gemm *job) {
  const clops_tensor *bias = job->bias.dtype ? &job->bias : NULL;
  int kind = !bias ? BIAS_NONE : bias->stride[ROW] == 0 ? BIAS_PER_COLUMN : BIAS_ANY;
  define_dtype(kernel, "OUT", job->out.dtype);
  define_number(kernel, "OUT_VECTOR", vector_width(&job->out, 4));
  define_number(kernel, "BIAS", kind);
  pass_tensor(kernel, &job->out);
  pass_tensor(kernel, bias);
  pass_number(kernel, job->out.dtype, clops_float(job->alpha));
  pass_number(kernel, job->out.dtype, clops_float(job->beta));
}

static clops_status multiply(op_call *call, int tier, const gemm_plan *plan, gemm_problem problem,
                             const factor *a, const factor *b, const gemm *job) {
  launch kernel;
  launch_begin(&kernel, call, tier == TIER_PORTABLE ? "gemm/portable" : "gemm/pipelined",
               plan->group);
  define_dtype(&kernel, "IN", a->tensor.dtype);
  define_number(&kernel, "TILE_ROWS", plan->tile_rows);
  define_number(&kernel, "TILE_COLUMNS", plan->tile_columns);
  define_number(&kernel, "A_DEEP", a->deep);
  define_number(&kernel, "A_VECTOR", a->vector);
  define_number(&kernel, "B_DEEP", b->deep);
  define_number(&kernel, "B_VECTOR", b->vector);
  if (tier == TIER_PORTABLE) {
    define_number(&kernel, "TILE_DEPTH", plan->tile_depth);
  } else {
    define_number(&kernel, "TIER", tier);
    define_number(&kernel, "STAGES", plan->stages);
    define_number(&kernel, "AHEAD", plan->ahead);
    define_number(&kernel, "PENDING", plan->pending);
  }
  aim_at(&problem, job);
  PASS(&kernel, problem);
  pass_tensor(&kernel, &a->tensor);
  pass_tensor(&kernel, &b->tensor);
  add_result(&kernel, job);
  return launch_run(&kernel, job->out.shape[BATCH] * problem.tiles.value);
}

static clops_status finish(op_call *call, gemm_problem problem, const clops_tensor *partials,
                           const gemm *job) {
  int group = group_size(call, 256), ways = problem.splits.value > 12 ? 8 : 1;
  int64_t vectors = element_count(&job->out) / vector_width(&job->out, 4);
  divisor rows = divisor_of(problem.a.size), columns = divisor_of(problem.b.size);
  launch kernel;
  launch_begin(&kernel, call, "gemm/finish", group);
  define_number(&kernel, "WAYS", ways);
  define_dtype(&kernel, "PARTIAL", partials->dtype);
  aim_at(&problem, job);
  PASS(&kernel, problem);
  pass_long(&kernel, vectors);
  PASS(&kernel, rows);
  PASS(&kernel, columns);
  pass_tensor(&kernel, partials);
  add_result(&kernel, job);
  return launch_run(&kernel, divide_up(vectors * ways, group));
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

/* Kernels store along rows, so a column-major result is computed as its transpose. */
static gemm with_row_major_result(gemm job) {
  const clops_tensor *out = &job.out;
  if (out->shape[ROW] == 1 || out->shape[COLUMN] == 1 || out->stride[COLUMN] <= out->stride[ROW])
    return job;
  gemm turned = job;
  turned.a = transposed(&job.b);
  turned.b = transposed(&job.a);
  turned.out = transposed(out);
  turned.bias = job.bias.dtype ? transposed(&job.bias) : job.bias;
  return turned;
}

clops_status gemm_run_on(op_call *call, gemm job, int tier) {
  job = with_row_major_result(job);
  if (tier == TIER_CLBLAST)
    return gemm_run_on_clblast(call, &job);
  if (tier == TIER_PORTABLE && !call->device->gpu_shapes)
    return gemm_run_blocked(call, &job);
  gemm_shape shape = {job.out.shape[BATCH], job.out.shape[ROW], job.out.shape[COLUMN],
                      job.a.shape[COLUMN],  job.out.dtype,      false};
  factor a = factor_of(job.a, tier), b = factor_of(transposed(&job.b), tier);
  TRY(repack_if_it_pays(call, tier, shape.columns, &a));
  TRY(repack_if_it_pays(call, tier, shape.rows, &b));
  shape.by_element = a.vector < 8 || b.vector < 8;
  gemm_plan plan = plan_gemm(call, tier, shape);
  if (plan.group > group_size(call, plan.group))
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "products need work-groups of %d", plan.group);

  gemm_problem problem = {.splits = divisor_of(plan.splits),
                          .row_tiles = divide_up(shape.rows, plan.tile_rows),
                          .column_tiles = divide_up(shape.columns, plan.tile_columns),
                          .depth = shape.depth,
                          .split_depth = plan.split_depth,
                          .a = factor_argument(&a.tensor),
                          .b = factor_argument(&b.tensor)};
  problem.tiles = divisor_of(problem.row_tiles * problem.column_tiles);
  if (plan.splits == 1)
    return multiply(call, tier, &plan, problem, &a, &b, &job);
  gemm partial = {.alpha = 1};
  clops_ints parts = CLOPS_INTS(shape.batch * plan.splits, shape.rows, shape.columns);
  TRY(call_temporary(call, layout_contiguous(dtype_computed_as(shape.dtype), parts), &partial.out));
  TRY(multiply(call, tier, &plan, problem, &a, &b, &partial));
  return finish(call, problem, &partial.out, &job);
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
    if (status != CLOPS_ERROR_BUILD || tier <= TIER_PORTABLE)
      return status;
    gemm_tier_failed(call, tier);
  }
}

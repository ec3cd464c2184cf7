/* Running a product on the best tier that can be trusted with it. */
#include "engines/gemm/gemm.h"

#include "engines/gemm/self_test.h"
#include "engines/map/copy.h"
#include "engines/map/map.h"

int gemm_tier(op_call *call, clops_dtype dtype) {
  return choose_tier(call, dtype, gemm_self_tests);
}

bool gemm_tier_gives_way(op_call *call, int tier, clops_status status) {
  return tier_gives_way(call, gemm_self_tests, tier, status);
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

clops_status gemm_run(op_call *call, gemm job) {
  if (job.beta == 0)
    job.bias = (clops_tensor){0};
  if (element_count(&job.out) == 0)
    return CLOPS_OK;
  if (job.a.shape[2] == 0 || job.alpha == 0)
    return scale_bias(call, &job);
  for (;;) {
    int tier = gemm_goes_to_clblast(call, &job) ? TIER_CLBLAST : gemm_tier(call, job.out.dtype);
    clops_status status = gemm_run_on(call, job, tier);
    if (!gemm_tier_gives_way(call, tier, status))
      return status;
  }
}

clops_status gemm_run_nested(op_call *call, const nested_gemm *job) {
  for (;;) {
    int tier = gemm_tier(call, job->out.dtype);
    clops_status status = gemm_run_nested_on(call, job, tier);
    if (!gemm_tier_gives_way(call, tier, status))
      return status;
  }
}

/* Running a convolution as matrix products over its windows. */
#include "engines/convolution/plan.h"
#include "engines/gemm/gemm.h"
#include "engines/map/copy.h"

static clops_status multiply(const convolution_plan *job, nested_gemm product) {
  product.alpha = product.beta = 1;
  product.spare_bytes = (int64_t)job->spare_bytes;
  int mark = call_mark(job->call);
  TRY(gemm_run_nested(job->call, &product));
  call_release_since(job->call, mark);
  return CLOPS_OK;
}

/* Places that no tap reaches get the bias alone. */
static clops_status fill_gaps(const convolution_plan *job) {
  const convolution *pass = job->data;
  bool covered = true;
  for (int a = 0; a < CONVOLUTION_AXES && job->backward; a++)
    covered = covered && phases_cover(&job->shape.axes[a], job->may_spread);
  if (covered)
    return CLOPS_OK;
  if (!pass->bias)
    return fill_tensor(job->call, &pass->input, clops_int(0));
  clops_tensor channels_last = view_in_order(&pass->input, (const int[]){1, 4, 3, 2, 0});
  return copy_tensor(job->call, pass->bias, &channels_last);
}

static clops_status run_data_pass(const convolution_plan *job) {
  const convolution *pass = job->data;
  const source *read = &job->sources[job->backward ? OUTPUT : INPUT];
  clops_tensor written =
      grouped_view(job->backward ? &pass->input : &pass->output, 1, job->shape.groups);
  nested_gemm product = {0};
  if (pass->bias) {
    int64_t channels = written.shape[CHANNEL],
            stride = pass->bias->shape[0] > 1 ? pass->bias->stride[0] : 0;
    product.bias = (clops_tensor){.buffer = pass->bias->buffer,
                                  .offset = pass->bias->offset,
                                  .dtype = written.dtype,
                                  .rank = 3,
                                  .shape = {job->shape.groups, channels, 1},
                                  .stride = {channels * stride, stride, 0}};
  }
  TRY(fill_gaps(job));
  for (int64_t phase = 0; phase < phases_of_data_pass(job); phase++) {
    windows cut = planned_windows(job, job->backward, phase);
    if (writes_nothing(&cut))
      continue;
    product.a = filters_by_terms(&job->sources[WEIGHT].view, &cut);
    product.b = terms_by_places(&read->view, &cut);
    product.out = filters_by_places(&written, &cut);
    TRY(multiply(job, product));
  }
  return CLOPS_OK;
}

/* One product sums over all images, so that nothing is rounded to 16 bits on the way. */
static clops_status run_weight_gradient(const convolution_plan *job) {
  const source *input = &job->sources[INPUT];
  windows cut = planned_windows(job, false, 0);
  clops_tensor result = grouped_view(&job->gradient->weight, 0, job->shape.groups),
               detour = gradient_detour(job, &cut);
  if (detour.dtype)
    TRY(call_temporary(job->call, detour, &detour));
  TRY(multiply(job,
               (nested_gemm){.a = filters_by_places(&job->sources[OUTPUT].view, &cut),
                             .b = matrices_transposed(terms_by_places(&input->view, &cut)),
                             .out = filters_by_terms(detour.dtype ? &detour : &result, &cut)}));
  if (!detour.dtype)
    return CLOPS_OK;
  detour.shape[CHANNEL] = result.shape[CHANNEL];
  return copy_tensor(job->call, &detour, &result);
}

clops_status convolution_implicit(op_call *call, const convolution *const *passes, bool *done) {
  convolution_plan job = {.call = call,
                          .gradient = passes[CONVOLUTION_WEIGHT_GRADIENT],
                          .backward = passes[CONVOLUTION_INPUT_GRADIENT]};
  job.data = passes[job.backward ? CONVOLUTION_INPUT_GRADIENT : CONVOLUTION_FORWARD];
  job.shape = (job.data ? job.data : job.gradient)->shape;
  job.may_spread = job.backward && !job.data->bias; /* A bias must follow the rows. */
  *done = plan_convolution(&job);
  if (!*done)
    return CLOPS_OK;
  TRY(pack_sources(call, job.sources));
  if (job.data)
    TRY(run_data_pass(&job));
  return job.gradient ? run_weight_gradient(&job) : CLOPS_OK;
}

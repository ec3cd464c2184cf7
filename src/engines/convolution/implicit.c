/* Running a convolution as matrix products over its windows. */
#include "engines/convolution/im2col.h"
#include "engines/gemm/gemm.h"
#include "engines/gemm/self_test.h"
#include "engines/map/copy.h"

static clops_status multiply(const convolution_plan *job, nested_gemm product) {
  product.alpha = product.beta = 1;
  product.spare_bytes = (int64_t)job->spare_bytes;
  int mark = call_mark(job->call);
  TRY(job->im2col_tier ? gemm_run_nested_on(job->call, &product, job->im2col_tier)
                       : gemm_run_nested(job->call, &product));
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

static matrices windows_of(const convolution_plan *job, const source *read, const windows *cut,
                           image_windows *room) {
  matrices factor = job->im2col_tier ? im2col_terms_by_places(read, cut, room)
                                     : terms_by_places(&read->view, cut);
  factor.plane_stride = read->plane_stride;
  return factor;
}

static clops_status run_data_pass(const convolution_plan *job) {
  const convolution *pass = job->data;
  const source *read = &job->sources[job->backward ? OUTPUT : INPUT],
               *weight = &job->sources[WEIGHT];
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
    image_windows of_weight, of_read;
    product.a = job->im2col_tier ? im2col_filters_by_terms(weight, &cut, &of_weight)
                                 : filters_by_terms(&weight->view, &cut);
    product.b = windows_of(job, read, &cut, &of_read);
    product.a.plane_stride = weight->plane_stride;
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
  image_windows of_input;
  nested_gemm product = {.a = filters_by_places(&job->sources[OUTPUT].view, &cut),
                         .b = matrices_transposed(windows_of(job, input, &cut, &of_input)),
                         .out = filters_by_terms(detour.dtype ? &detour : &result, &cut)};
  product.a.plane_stride = job->sources[OUTPUT].plane_stride;
  TRY(multiply(job, product));
  if (!detour.dtype)
    return CLOPS_OK;
  detour.shape[CHANNEL] = result.shape[CHANNEL];
  return copy_tensor(job->call, &detour, &result);
}

static clops_status run_job(convolution_plan job, int im2col_tier, bool *done) {
  job.im2col_tier = im2col_tier;
  *done = plan_convolution(&job);
  if (!*done)
    return CLOPS_OK;
  TRY(pack_sources(job.call, job.sources));
  if (job.data)
    TRY(run_data_pass(&job));
  return job.gradient ? run_weight_gradient(&job) : CLOPS_OK;
}

/* The windows meet every edge, skip places, and end within a panel. */
static clops_status test_im2col(op_call *test, int tier) {
  static const int channels_last[] = {1, 4, 3, 2, 0};
  convolution sample = {
      .shape = {5, 1, 64, 64, {{2, 1, 2, 1, 0, 1}, {7, 4, 3, 2, 1, 1}, {9, 9, 3, 1, 2, 2}}}};
  TRY(gemm_sample(test, layout_ordered(CLOPS_F16, CLOPS_INTS(5, 64, 2, 7, 9), channels_last), 1,
                  &sample.input));
  TRY(gemm_sample(test, layout_ordered(CLOPS_F16, CLOPS_INTS(64, 64, 2, 3, 3), channels_last), 1,
                  &sample.weight));
  clops_tensor results[2];
  for (int i = 0; i < 2; i++) {
    bool done;
    TRY(gemm_sample(test, layout_ordered(CLOPS_F16, CLOPS_INTS(5, 64, 1, 4, 9), channels_last), i,
                    &results[i]));
    sample.output = results[i];
    TRY(run_job((convolution_plan){test, sample.shape, .data = &sample}, i ? tier : 0, &done));
  }
  return self_test_require_same(test, &results[1], &results[0]);
}

static const fast_path im2col_paths[] = {
    TIER_PATH(TIER_EMULATED, "emulated im2col", test_im2col, "gemm/persistent"),
    TIER_PATH(TIER_WGMMA, "im2col", test_im2col, "gemm/persistent")};

clops_status convolution_implicit(op_call *call, const convolution *const *passes, bool *done) {
  convolution_plan job = {.call = call,
                          .gradient = passes[CONVOLUTION_WEIGHT_GRADIENT],
                          .backward = passes[CONVOLUTION_INPUT_GRADIENT]};
  job.data = passes[job.backward ? CONVOLUTION_INPUT_GRADIENT : CONVOLUTION_FORWARD];
  job.shape = (job.data ? job.data : job.gradient)->shape;
  job.may_spread = job.backward && !job.data->bias; /* A bias must follow the rows. */
  int tier = im2col_tier(&job);
  if (tier && passes_self_test(call, &im2col_paths[tier])) {
    clops_status status = run_job(job, tier, done);
    if (*done && !tier_gives_way(call, im2col_paths, tier, status))
      return status;
  }
  return run_job(job, 0, done);
}

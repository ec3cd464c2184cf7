/* Describing attention to its kernels. */
#include "engines/attention/arguments.h"

#include <math.h>

static const clops_tensor absent;

static const clops_tensor *result_of(const attention *job, attention_pass pass, int which) {
  const clops_tensor *results[][2] = {[PASS_FORWARD] = {&job->out, &absent},
                                      [PASS_GRAD_QUERY] = {&job->grad_query, &job->grad_mask},
                                      [PASS_GRAD_KEY_VALUE] = {&job->grad_key, &job->grad_value}};
  return results[pass][which];
}

/* The stride of a dimension of size 1 may be anything, which a tensor map would not take. */
static int64_t stride_along(const clops_tensor *tensor, int dim) {
  return tensor->shape[dim] > 1 ? tensor->stride[dim] : 0;
}

static head_strides strides_of(const clops_tensor *tensor) {
  return (head_strides){stride_along(tensor, BATCH), stride_along(tensor, HEAD),
                        stride_along(tensor, ROW)};
}

/* A tiny scale would bring even -FLT_MAX, where the online softmax starts, close to a score. */
static bool is_prescaled(const attention *job) {
  return dtype_in(job->mask.dtype, FLOATS) || !(job->scale > 0x1p-64);
}

attention_problem attention_problem_of(op_call *call, const attention *job, attention_pass pass) {
  const int64_t *queries = job->query.shape, *keys = job->key.shape;
  attention_problem problem = {
      .sharing = divisor_of(queries[HEAD] / keys[HEAD]),
      .splits = divisor_of(1),
      .batch = queries[BATCH],
      .query = strides_of(&job->query),
      .key = strides_of(&job->key),
      .value = strides_of(&job->value),
      .mask = strides_of(&job->mask),
      .out = strides_of(&job->out),
      .grad_out = strides_of(&job->grad_out),
      .results = {strides_of(result_of(job, pass, 0)), strides_of(result_of(job, pass, 1))},
      .mask_column_stride = stride_along(&job->mask, COLUMN),
      .heads = (int32_t)queries[HEAD],
      .queries = (int32_t)queries[ROW],
      .keys = (int32_t)keys[ROW],
      .key_size = (int32_t)keys[COLUMN],
      .value_size = (int32_t)job->value.shape[COLUMN],
      .split_keys = (int32_t)keys[ROW],
      .is_causal = job->is_causal,
      .logsumexp_pitch = (int32_t)job->logsumexp.shape[ROW],
      .dropped = (uint32_t)fmin(ldexp(job->dropout, 32), UINT32_MAX),
      .scale = (float)job->scale,
      .exponent_unit = (float)((is_prescaled(job) ? 1 : job->scale) / log(2)),
      .survivor_scale = job->dropout < 1 ? (float)(1 / (1 - job->dropout)) : 0};
  if (pass == PASS_FORWARD && job->dropout > 0) {
    uint64_t seed = 0, subsequence = 0;
    call_random_subsequence(call, &seed, &subsequence);
    problem.seed = (int64_t)seed;
    problem.subsequence = (int64_t)subsequence;
  }
  return problem;
}

static void pass_if_given(launch *kernel, const clops_tensor *tensor) {
  pass_tensor(kernel, tensor->dtype ? tensor : NULL);
}

void pass_attention(launch *kernel, const attention *job, attention_pass pass,
                    const attention_problem *problem, const clops_tensor *statistics,
                    clops_buffer *spans) {
  const clops_tensor *second = result_of(job, pass, 1);
  clops_dtype dtype = job->query.dtype, mask_dtype = job->mask.dtype ? job->mask.dtype : CLOPS_B8;
  bool is_added = mask_dtype != CLOPS_B8;
  define_dtype(kernel, "T", dtype);
  define_dtype(kernel, "MASK", mask_dtype);
  define_dtype(kernel, "SECOND", pass == PASS_GRAD_QUERY && is_added ? mask_dtype : dtype);
  define_number(kernel, "HAS_MASK", job->mask.dtype != CLOPS_NO_DTYPE);
  define_number(kernel, "PRESCALED", is_prescaled(job));
  define_number(kernel, "HAS_DROPOUT", job->dropout > 0);
  PASS(kernel, *problem);
  const clops_tensor *tensors[] = {&job->query,
                                   &job->key,
                                   &job->value,
                                   &job->mask,
                                   &job->out,
                                   &job->grad_out,
                                   result_of(job, pass, 0),
                                   second,
                                   &job->logsumexp,
                                   &job->seed,
                                   &job->subsequence};
  for (size_t i = 0; i < COUNT_OF(tensors); i++)
    pass_if_given(kernel, tensors[i]);
  pass_buffer(kernel, statistics->buffer);
  pass_buffer(kernel, spans);
  launch_index_reaches(kernel, element_count(statistics));
}

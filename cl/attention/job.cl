/*
 * The arguments, which all kernels of attention share, and the way to one head of them.
 *
 * The forward pass has the results {out}, the gradient of the queries {grad_query, grad_mask}, and
 * that of keys and values {grad_key, grad_value}. `statistics` has two planes, which the second of
 * those passes leaves for the third: each query's logsumexp, and its grad_out times out.
 */
#include "arch/math.cl"
#include "attention/problem.h"
#include "attention/survey.h"
#include "common/vectors.cl"
#include "common/walk.cl"

#define ATTENTION_PARAMETERS                                                                       \
  attention_problem problem, INPUT(T, query), INPUT(T, key), INPUT(T, value), INPUT(MASK, mask),   \
      INPUT(T, out), INPUT(T, grad_out), OUTPUT(T, result), OUTPUT(SECOND, second_result),         \
      OUTPUT(f32, logsumexp), OUTPUT(i64, seed), OUTPUT(i64, subsequence),                         \
      global float *statistics, global const mask_span *spans

typedef struct attention_job {
  const attention_problem *problem;
  global const T *query, *key, *value, *out, *grad_out;
  global const MASK *mask;
  global T *result;
  global SECOND *second_result;
  global float *logsumexp, *statistics;
  global long *seed, *subsequence;
  global const mask_span *spans; /* NULL unless the mask has been surveyed. */
} attention_job;

#define OPEN_JOB(name)                                                                             \
  const attention_job name = {&problem,                                                            \
                              query + query_offset,                                                \
                              key + key_offset,                                                    \
                              value + value_offset,                                                \
                              out + out_offset,                                                    \
                              grad_out + grad_out_offset,                                          \
                              mask + mask_offset,                                                  \
                              result + result_offset,                                              \
                              second_result + second_result_offset,                                \
                              logsumexp + logsumexp_offset,                                        \
                              statistics,                                                          \
                              seed + seed_offset,                                                  \
                              subsequence + subsequence_offset,                                    \
                              spans}

/* Where a row of a head begins. */
INLINE index_t offset_of_row(const head_strides *strides, int batch, int head, int row) {
  return batch * (index_t)strides->batch + head * (index_t)strides->head +
         row * (index_t)strides->row;
}

#define ROW_IN(job, tensor, batch, head, row)                                                      \
  ((job)->tensor + offset_of_row(&(job)->problem->tensor, batch, head, row))

/* The number of a head among all of the queries' heads. */
INLINE index_t head_number(const attention_problem *problem, int batch, int head) {
  return (index_t)batch * problem->heads + head;
}

/*
 * With several splits, a forward pass leaves each one's result undivided in `statistics`, and
 * behind it the greatest score and the sum of the weights, for attention/combine.
 */
INLINE global float *partial_of(const attention_job *job, int batch, int head, int query,
                                int split) {
  const attention_problem *problem = job->problem;
  index_t row = head_number(problem, batch, head) * problem->queries + query;
  return job->statistics + (row * (int)problem->splits.value + split) * problem->statistics_pitch;
}

/* A forward pass leaves it for the backward one. */
INLINE void store_seed(const attention_job *job) {
  if (GROUP_ID == 0 && LOCAL_ID == 0 && job->seed) {
    *job->seed = job->problem->seed;
    *job->subsequence = job->problem->subsequence;
  }
}

/*
 * Rounded alike in all passes, so that a huge score cancels its logsumexp. The zero keeps the
 * product from being fused with a later sum.
 */
INLINE float scaled(float product, const attention_problem *problem) {
  return product * problem->scale + 0.0f;
}

INLINE float masked_score(float product, MASK given, const attention_problem *problem) {
  float score = PRESCALED ? scaled(product, problem) : product;
  return !HAS_MASK        ? score
         : IS_FLOAT(MASK) ? score + WIDEN(MASK, given)
         : given != 0     ? score
                          : -INFINITY;
}

/* What divides a result by the sum of its weights, which is 0 if it is wholly masked. */
INLINE float normaliser(float sum) {
  return sum == 0 ? 0 : quick_reciprocal(sum);
}

/* References of attention and its gradients. A unit is a query, and for gradients also a key. */
#include "reference/reference.h"
#include "reference/tolerance.h"

#include <float.h>
#include <stdlib.h>

/* Tensors of a lower rank have a batch, or heads, of 1. */
typedef struct attention {
  const host_tensor *query, *key, *value, *mask, *out, *grad_out, *logsumexp;
  int64_t batch, heads, key_heads, queries, keys, size, value_size, padded_queries;
  double scale, dropout;
  bool is_causal;
  uint64_t seed, subsequence;
} attention;

/* `head` counts through the batch. */
typedef struct pair {
  int64_t head, query, key;
} pair;

static int64_t size_from_end(const host_tensor *tensor, int dim) {
  return dim < tensor->shape.rank ? tensor->shape.size[tensor->shape.rank - 1 - dim] : 1;
}

static bool mask_suits(const attention *job) {
  const host_tensor *mask = job->mask;
  int64_t sizes[] = {job->keys, job->queries, job->heads, job->batch};
  for (int dim = 0; dim < 4; dim++)
    if (size_from_end(mask, dim) != 1 && size_from_end(mask, dim) != sizes[dim])
      return false;
  return mask->shape.rank <= job->query->shape.rank &&
         (mask->dtype == CLOPS_B8 || mask->dtype == CLOPS_F32 || mask->dtype == job->query->dtype);
}

static bool describe(reference_call *call, attention *job, const char *mask_name, int least_rank) {
  const host_tensor *query = tensor_argument(call, "query"), *key = tensor_argument(call, "key"),
                    *value = tensor_argument(call, "value");
  *job = (attention){query,
                     key,
                     value,
                     tensor_argument(call, mask_name),
                     .batch = size_from_end(query, 3),
                     .heads = size_from_end(query, 2),
                     .key_heads = size_from_end(key, 2),
                     .queries = size_from_end(query, 1),
                     .keys = size_from_end(key, 1),
                     .size = size_from_end(query, 0),
                     .value_size = size_from_end(value, 0),
                     .dropout = real_argument(call, "dropout_p"),
                     .is_causal = flag_argument(call, "is_causal")};
  job->padded_queries = (job->queries + 31) / 32 * 32;
  job->scale = has_argument(call, "scale") ? real_argument(call, "scale")
                                           : 1 / sqrt(fmax((double)job->size, 1));
  int rank = query->shape.rank;
  if (rank < least_rank || rank > 4 || key->shape.rank != rank || value->shape.rank != rank)
    return refuse_call(call, "query, key and value must be batches of heads");
  if (!holds_floats(query->dtype) || key->dtype != query->dtype || value->dtype != query->dtype)
    return refuse_call(call, "query, key and value must hold floats of one dtype");
  int64_t key_batch = size_from_end(key, 3);
  if ((key_batch != job->batch && (key_batch != 1 || least_rank == 4)) ||
      size_from_end(value, 3) != key_batch || size_from_end(value, 2) != job->key_heads ||
      size_from_end(value, 1) != job->keys || size_from_end(key, 0) != job->size)
    return refuse_call(call, "the shapes of query, key and value do not go together");
  if (job->key_heads != job->heads &&
      (job->key_heads == 0 || job->heads == 0 || job->heads % job->key_heads))
    return refuse_call(call, "the heads of key must divide those of query");
  if (job->mask && !mask_suits(job))
    return refuse_call(call, "the mask does not suit the scores");
  return (job->dropout >= 0 && job->dropout <= 1) ||
         refuse_call(call, "dropout_p must be a probability");
}

static int64_t query_row(const attention *job, pair at) {
  return at.head * job->queries + at.query;
}

static int64_t key_row(const attention *job, pair at) {
  int64_t all_heads = size_from_end(job->key, 3) * job->key_heads;
  return at.head / (job->heads / job->key_heads) % all_heads * job->keys + at.key;
}

static sum_of_terms dot(const host_tensor *a, int64_t a_row, const host_tensor *b, int64_t b_row,
                        int64_t size) {
  sum_of_terms sum = {0};
  for (int64_t i = 0; i < size; i++)
    add_term(&sum, real_at(a, a_row * size + i) * real_at(b, b_row * size + i));
  return sum;
}

static sum_of_terms score_of(const attention *job, pair at) {
  double added = job->is_causal && at.key > at.query ? -INFINITY : 0;
  if (job->mask) {
    int64_t index[] = {at.key, at.query, at.head % job->heads, at.head / job->heads}, position = 0;
    for (int dim = 3; dim >= 0; dim--)
      position =
          position * size_from_end(job->mask, dim) + index[dim] % size_from_end(job->mask, dim);
    double given = real_at(job->mask, position);
    added += job->mask->dtype != CLOPS_B8 ? given : given != 0 ? 0 : -INFINITY;
  }
  if (added == -INFINITY)
    return (sum_of_terms){added, 0, 1};
  sum_of_terms score = scaled_sum(
      dot(job->query, query_row(job, at), job->key, key_row(job, at), job->size), job->scale);
  add_term(&score, added);
  return score;
}

static uint64_t split_mix(uint64_t key, uint64_t counter) {
  uint64_t z = key + (counter + 1) * 0x9e3779b97f4a7c15U;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
}

/* What dropout multiplies a weight by. The seed's meaning is the library's own, so this restates
 * it. */
static double survival(const attention *job, pair at) {
  uint64_t key = split_mix(split_mix(job->seed, job->subsequence), (uint64_t)at.head);
  uint64_t product =
      (uint64_t)(uint32_t)(key + (uint64_t)(at.query * job->keys + at.key) * 0x9e3779b1U) *
      0xd2511f53U;
  uint32_t word = (uint32_t)(product ^ product >> 32 ^ key >> 32) * 0x85ebca6bU;
  return job->dropout == 1 || word < floor(ldexp(job->dropout, 32)) ? 0 : 1 / (1 - job->dropout);
}

/* A sum of weights times elements. In f16 and bf16, as on CUDA, each weight is first rounded to the
 * dtype. */
typedef struct weighted_sum {
  sum_of_terms sum;
  double roundings, squares; /* The most that they can add up to, and the sum of their squares. */
} weighted_sum;

static void add_weighted(weighted_sum *to, sum_of_terms weight, double element, clops_dtype dtype) {
  to->sum.value += weight.value * element;
  to->sum.magnitude += weight.magnitude * fabs(element);
  to->sum.length++;
  double step = dtype == CLOPS_BF16 ? 0x1p-8 * fabs(weight.value)
                : dtype == CLOPS_F16 && weight.value != 0
                    ? fmax(0x1p-11 * fabs(weight.value), 0x1p-25)
                    : 0;
  to->roundings += step * fabs(element);
  to->squares += step * step * element * element;
}

/* Roundings are independent, so many of them stay within seven standard deviations. */
static sum_of_terms total_of(weighted_sum given) {
  given.sum.magnitude += fmin(given.roundings, 4 * sqrt(given.squares)) / (16 * FLT_EPSILON);
  return given.sum;
}

/* An absolute error of the score is a relative one of its weight. */
static sum_of_terms weight_of(sum_of_terms score, double logsumexp) {
  double weight = score.value == -INFINITY ? 0 : exp(score.value - logsumexp);
  return (sum_of_terms){weight, weight * (1 + (score.magnitude + fabs(logsumexp)) / 4), 1};
}

/* Gives a query's weights, which the caller frees, and their logsumexp. */
static sum_of_terms *weigh(const attention *job, pair at, sum_of_terms *logsumexp) {
  sum_of_terms *weights = allocate((size_t)job->keys + 1, sizeof *weights);
  double most = -INFINITY, sum = 0, magnitude = 1;
  for (at.key = 0; at.key < job->keys; at.key++) {
    weights[at.key] = score_of(job, at);
    most = fmax(most, weights[at.key].value);
  }
  for (at.key = 0; at.key < job->keys; at.key++)
    sum += weight_of(weights[at.key], most).value;
  double value = sum == 0 ? 0 : most + log(sum);
  for (at.key = 0; at.key < job->keys; at.key++) {
    sum_of_terms weight = scaled_sum(weight_of(weights[at.key], most), sum == 0 ? 0 : 1 / sum);
    magnitude += weight.magnitude;
    weights[at.key] = scaled_sum(weight, survival(job, at));
  }
  *logsumexp = (sum_of_terms){value, magnitude + fabs(value), job->keys};
  return weights;
}

static sum_of_terms attend(const attention *job, pair at, const sum_of_terms *weights,
                           int64_t column) {
  weighted_sum out = {0};
  for (at.key = 0; at.key < job->keys; at.key++)
    add_weighted(&out, weights[at.key],
                 real_at(job->value, key_row(job, at) * job->value_size + column),
                 job->value->dtype);
  return total_of(out);
}

static double scores_flop(const attention *job) {
  return (job->is_causal ? 1 : 2) * (double)job->batch * (double)job->heads * (double)job->queries *
         (double)job->keys;
}

static extents out_shape(const attention *job) {
  extents shape = job->query->shape;
  shape.size[shape.rank - 1] = job->value_size;
  return shape;
}

static bool split_by_query(reference_call *call, const attention *job) {
  declare_flop(call, scores_flop(job) * (double)(job->size + job->value_size));
  return split_into(call, EXTENTS(job->batch * job->heads, job->queries),
                    job->keys * (2 * job->size + job->value_size));
}

static bool plan_plain(reference_call *call) {
  attention *job = reference_state(call, sizeof *job);
  if (!describe(call, job, "attn_mask", 2))
    return false;
  if (job->mask && job->is_causal)
    return refuse_call(call, "a mask cannot be given with is_causal");
  if (job->key_heads != job->heads && job->key_heads != 1 && !flag_argument(call, "enable_gqa"))
    return refuse_call(call, "shared heads need enable_gqa");
  declare_result(call, job->query->dtype, out_shape(job));
  if (job->dropout > 0 && job->dropout < 1) /* It does not return its seed. */
    leave_undefined(call, 0);
  return split_by_query(call, job);
}

static bool plan_forward(reference_call *call) {
  attention *job = reference_state(call, sizeof *job);
  if (!describe(call, job, "attn_bias", 4))
    return false;
  job->padded_queries *= flag_argument(call, "compute_log_sumexp");
  declare_result(call, job->query->dtype, out_shape(job));
  declare_result(call, CLOPS_F32, EXTENTS(job->batch, job->heads, job->padded_queries));
  for (int i = 0; i < 2; i++)
    leave_to_judge(call, declare_result(call, CLOPS_I64, (extents){0}));
  if (job->dropout > 0)
    leave_to_judge(call, 0);
  return split_by_query(call, job);
}

static void forward(reference_call *call, int64_t unit) {
  const attention *job = reference_state(call, sizeof *job);
  pair at = {unit / job->queries, unit % job->queries, 0};
  sum_of_terms logsumexp, *weights = weigh(job, at, &logsumexp);
  bool is_plain = !has_argument(call, "compute_log_sumexp");
  FOR_SAMPLED(column, call,
              job->dropout == 0 || (is_plain && job->dropout == 1) ? job->value_size : 0) {
    expect_sum(call, 0, unit * job->value_size + column, attend(job, at, weights, column));
  }
  free(weights);
  if (is_plain || job->padded_queries == 0)
    return;
  expect_sum(call, 1, at.head * job->padded_queries + at.query, logsumexp);
  for (int64_t past = job->queries; past < job->padded_queries && at.query == job->queries - 1;
       past++)
    expect_exact(call, 1, at.head * job->padded_queries + past, real_number(INFINITY));
}

/* With dropout, the output follows from the seed among the results. It judges up to 256 queries. */
static bool judge_dropout(reference_call *call, const host_tensor *results, problem *why) {
  attention job = *(const attention *)reference_state(call, sizeof job);
  job.seed = (uint64_t)integer_at(&results[2], 0);
  job.subsequence = (uint64_t)integer_at(&results[3], 0);
  int64_t rows = job.dropout > 0 ? job.batch * job.heads * job.queries : 0;
  bool is_right = true;
  for (int64_t row = 0; row < rows && is_right; row += rows / 256 + 1) {
    pair at = {row / job.queries, row % job.queries, 0};
    sum_of_terms logsumexp, *weights = weigh(&job, at, &logsumexp);
    for (int64_t column = 0; column < job.value_size && is_right; column++) {
      sum_of_terms out = attend(&job, at, weights, column);
      expectation expected = {row * job.value_size + column, real_number(out.value),
                              tolerance_of(results->dtype, out.value, out.magnitude, out.length)};
      is_right = expectation_is_met(&expected, number_at(results, expected.position),
                                    results->dtype, &results->shape, why);
    }
    free(weights);
  }
  return is_right;
}

enum { GRAD_QUERY, GRAD_KEY, GRAD_VALUE, GRAD_BIAS };

static bool is_like(const host_tensor *tensor, clops_dtype dtype, extents shape) {
  return tensor->dtype == dtype && extents_equal(&tensor->shape, &shape);
}

static bool plan_backward(reference_call *call) {
  attention *job = reference_state(call, sizeof *job);
  if (!describe(call, job, "attn_bias", 4))
    return false;
  host_tensor *logsumexp = tensor_argument(call, "logsumexp");
  const host_tensor *seed = tensor_argument(call, "philox_seed"),
                    *offset = tensor_argument(call, "philox_offset");
  job->out = tensor_argument(call, "out");
  job->grad_out = tensor_argument(call, "grad_out_");
  job->logsumexp = logsumexp;
  clops_dtype dtype = job->query->dtype;
  if (!is_like(job->out, dtype, out_shape(job)) || !is_like(job->grad_out, dtype, out_shape(job)) ||
      !is_like(logsumexp, CLOPS_F32, EXTENTS(job->batch, job->heads, job->padded_queries)) ||
      !is_like(seed, CLOPS_I64, (extents){0}) || !is_like(offset, CLOPS_I64, (extents){0}))
    return refuse_call(call, "the forward pass cannot have given these results");
  clops_ints wanted = integers_argument(call, "grad_input_mask");
  if (wanted.count != 4 || (wanted.data[GRAD_BIAS] && (!job->mask || job->mask->dtype == CLOPS_B8)))
    return refuse_call(call, "grad_input_mask does not suit the arguments");
  double typical = log((double)job->keys + 1) + 2 * fabs(job->scale) * sqrt((double)job->size);
  draw_between(logsumexp, typical, typical + 1);
  job->seed = (uint64_t)integer_at(seed, 0);
  job->subsequence = (uint64_t)integer_at(offset, 0);
  declare_result(call, dtype, job->query->shape);
  declare_result(call, dtype, job->key->shape);
  declare_result(call, dtype, job->value->shape);
  if (wanted.data[GRAD_BIAS])
    declare_result(call, job->mask->dtype,
                   EXTENTS(job->batch, job->heads, job->queries, job->keys));
  else
    declare_absent(call);
  declare_flop(call, scores_flop(job) * (double)(3 * job->size + 2 * job->value_size));
  int64_t sharing = job->key_heads ? job->heads / job->key_heads : 0,
          longer = job->queries > job->keys ? job->queries : job->keys;
  return split_into(call, EXTENTS(job->batch * job->key_heads, longer),
                    sharing * (job->queries + job->keys) * (3 * job->size + 5 * job->value_size));
}

/* The gradient of a score, and its weight after dropout. */
static sum_of_terms differentiate(const attention *job, pair at, sum_of_terms *weight) {
  int64_t row = query_row(job, at);
  sum_of_terms share = weight_of(score_of(job, at),
                                 real_at(job->logsumexp, at.head * job->padded_queries + at.query));
  *weight = scaled_sum(share, survival(job, at));
  if (share.value == 0)
    return share;
  sum_of_terms gradient = scaled_sum(
      dot(job->grad_out, row, job->value, key_row(job, at), job->value_size), survival(job, at));
  sum_of_terms mean = dot(job->grad_out, row, job->out, row, job->value_size);
  double difference = gradient.value - mean.value;
  return (sum_of_terms){
      share.value * difference,
      share.magnitude * fabs(difference) + share.value * (gradient.magnitude + mean.magnitude), 1};
}

static void add_row(weighted_sum *sums, sum_of_terms weight, const host_tensor *tensor,
                    int64_t row) {
  int64_t size = size_from_end(tensor, 0);
  for (int64_t column = 0; column < size; column++)
    add_weighted(&sums[column], weight, real_at(tensor, row * size + column), tensor->dtype);
}

/* Frees the sums. */
static void expect_row(reference_call *call, int result, int64_t row, weighted_sum *sums,
                       double scale) {
  int64_t size = result_extents(call, result)->size[3];
  for (int64_t column = 0; column < size; column++)
    expect_sum(call, result, row * size + column, scaled_sum(total_of(sums[column]), scale));
  free(sums);
}

static void query_gradient(reference_call *call, const attention *job, pair at) {
  weighted_sum *sums = allocate((size_t)job->size + 1, sizeof *sums);
  for (at.key = 0; at.key < job->keys; at.key++) {
    sum_of_terms weight, gradient = differentiate(job, at, &weight);
    add_row(sums, gradient, job->key, key_row(job, at));
    expect_sum(call, GRAD_BIAS, query_row(job, at) * job->keys + at.key, gradient);
  }
  expect_row(call, GRAD_QUERY, query_row(job, at), sums, job->scale);
}

static void key_gradients(reference_call *call, const attention *job, pair first) {
  weighted_sum *of_key = allocate((size_t)job->size + 1, sizeof *of_key);
  weighted_sum *of_value = allocate((size_t)job->value_size + 1, sizeof *of_value);
  for (pair at = first; at.head < first.head + job->heads / job->key_heads; at.head++)
    for (at.query = 0; at.query < job->queries; at.query++) {
      sum_of_terms weight, gradient = differentiate(job, at, &weight);
      add_row(of_key, gradient, job->query, query_row(job, at));
      add_row(of_value, weight, job->grad_out, query_row(job, at));
    }
  expect_row(call, GRAD_KEY, key_row(job, first), of_key, job->scale);
  expect_row(call, GRAD_VALUE, key_row(job, first), of_value, 1);
}

static void backward(reference_call *call, int64_t unit) {
  const attention *job = reference_state(call, sizeof *job);
  int64_t longer = job->queries > job->keys ? job->queries : job->keys,
          sharing = job->heads / job->key_heads;
  int64_t first_head = unit / longer * sharing, row = unit % longer;
  for (int64_t head = first_head; head < first_head + sharing && row < job->queries; head++)
    query_gradient(call, job, (pair){head, row, 0});
  if (row < job->keys)
    key_gradients(call, job, (pair){first_head, 0, row});
}

REFERENCE(scaled_dot_product_attention, "aten.scaled_dot_product_attention.default",
          .plan = plan_plain, .unit = forward)
REFERENCE(scaled_dot_product_efficient_attention,
          "aten._scaled_dot_product_efficient_attention.default", .plan = plan_forward,
          .unit = forward, .judge = judge_dropout)
REFERENCE(scaled_dot_product_efficient_attention_backward,
          "aten._scaled_dot_product_efficient_attention_backward.default", .plan = plan_backward,
          .unit = backward)

/* Scaled dot-product attention and its gradients. */
#include "engines/attention/attention.h"
#include "dispatch/operator.h"
#include "engines/map/copy.h"

#include <math.h>

#define ATTENDED (HALVES | 1 << CLOPS_F32)

enum { LOGSUMEXP_ALIGNMENT = 32 }; /* As on CUDA. */

static clops_status check_heads(const attention *job) {
  const int64_t *query = job->query.shape, *key = job->key.shape;
  REQUIRE(job->query.rank == 4 && job->key.rank == 4 && job->value.rank == 4,
          "query, key and value must be [batch, heads, length, size], but have the shapes %s, %s "
          "and %s",
          SHAPE_TEXT(&job->query), SHAPE_TEXT(&job->key), SHAPE_TEXT(&job->value));
  clops_dtype dtype = job->query.dtype;
  TRY(check_if_given("key", &job->key, CLOPS_INTS(query[BATCH], key[HEAD], key[ROW], query[COLUMN]),
                     dtype));
  TRY(check_if_given("value", &job->value,
                     CLOPS_INTS(query[BATCH], key[HEAD], key[ROW], job->value.shape[COLUMN]),
                     dtype));
  REQUIRE(key[HEAD] == query[HEAD] ||
              (key[HEAD] > 0 && query[HEAD] > 0 && query[HEAD] % key[HEAD] == 0),
          "query has %" PRId64 " heads, which is no multiple of the %" PRId64 " of key",
          query[HEAD], key[HEAD]);
  for (int dim = HEAD; dim <= COLUMN; dim++)
    if (larger(query[dim], job->value.shape[dim]) > MOST_ATTENTION_LENGTH)
      return FAILURE(CLOPS_ERROR_UNSUPPORTED, "attention takes at most %d heads, rows or columns",
                     MOST_ATTENTION_LENGTH);
  return CLOPS_OK;
}

/* The layout of the scores, or of their gradient. */
static clops_tensor scores_of(const attention *job, clops_dtype dtype) {
  const int64_t *query = job->query.shape;
  return layout_contiguous(dtype,
                           CLOPS_INTS(query[BATCH], query[HEAD], query[ROW], job->key.shape[ROW]));
}

static clops_status take_mask(attention *job, const char *name, const clops_tensor *mask) {
  REQUIRE(mask->dtype == CLOPS_B8 || mask->dtype == CLOPS_F32 || mask->dtype == job->query.dtype,
          "%s is %s, but must be b8, f32 or of the query's dtype", name,
          clops_dtype_name(mask->dtype));
  clops_tensor scores = scores_of(job, mask->dtype), common = scores;
  REQUIRE(broadcast_shapes(&common, mask) == CLOPS_OK && same_shape(&common, &scores),
          "%s has the shape %s, which does not broadcast to that of the scores, %s", name,
          SHAPE_TEXT(mask), SHAPE_TEXT(&scores));
  TRY(layout_check("the scores", &scores));
  job->mask = view_broadcast(mask, shape_of(&scores));
  return CLOPS_OK;
}

/* Checks and completes a job that has its query, key, value, dropout and is_causal. */
static clops_status describe(attention *job, const char *mask_name, const clops_tensor *mask,
                             clops_value scale) {
  TRY(check_heads(job));
  REQUIRE(job->dropout >= 0 && job->dropout <= 1, "dropout_p is %g, which is no probability",
          job->dropout);
  job->scale = scale.kind != CLOPS_KIND_NONE
                   ? scalar_real(scale)
                   : 1 / sqrt((double)larger(job->query.shape[COLUMN], 1));
  return mask ? take_mask(job, mask_name, mask) : CLOPS_OK;
}

/* Like `heads`, with rows of this size. The heads of a row are adjacent, as the next layer wants
 * them. */
static clops_status settle_heads(op_call *call, clops_tensor *slot, const clops_tensor *heads,
                                 int64_t size, clops_tensor *settled) {
  clops_ints shape = CLOPS_INTS(heads->shape[BATCH], heads->shape[HEAD], heads->shape[ROW], size);
  TRY(call_result(call, slot,
                  layout_ordered(heads->dtype, shape, (const int[]){COLUMN, HEAD, ROW, BATCH})));
  *settled = *slot;
  return CLOPS_OK;
}

/* A view with as many dimensions of size 1 in front as give it the rank 4. */
static clops_tensor with_batch_and_heads(const clops_tensor *tensor) {
  clops_tensor common = layout_contiguous(tensor->dtype, CLOPS_INTS(1, 1, 1, 1));
  (void)broadcast_shapes(&common, tensor);
  return view_broadcast(tensor, shape_of(&common));
}

static void share_over_batch(clops_tensor *heads, int64_t batch) {
  if (heads->shape[BATCH] == 1)
    heads->shape[BATCH] = batch, heads->stride[BATCH] = 0;
}

OPERATOR(scaled_dot_product_attention, "aten.scaled_dot_product_attention.default", ATTENDED,
         (TENSOR, query), (TENSOR, key), (TENSOR, value), (TENSOR_OR_NONE, attn_mask, NONE),
         (FLOAT, dropout_p, FLOAT(0)), (BOOL, is_causal, BOOL(false)),
         (SCALAR_OR_NONE, scale, NONE), (BOOL, enable_gqa, BOOL(false)), (RESULT, out)) {
  REQUIRE(smaller(query->rank, smaller(key->rank, value->rank)) >= 2,
          "query, key and value need at least 2 dimensions");
  if (query->rank > 4 || key->rank != query->rank || value->rank != query->rank)
    return FAILURE(
        CLOPS_ERROR_UNSUPPORTED,
        "query, key and value must have one rank of at most 4, but have the shapes %s, %s and %s",
        SHAPE_TEXT(query), SHAPE_TEXT(key), SHAPE_TEXT(value));
  REQUIRE(!attn_mask || !is_causal, "attn_mask cannot be given with is_causal");
  REQUIRE(!attn_mask || attn_mask->rank <= query->rank, "attn_mask has more dimensions than query");
  attention job = {with_batch_and_heads(query), with_batch_and_heads(key),
                   with_batch_and_heads(value), .dropout = dropout_p, .is_causal = is_causal};
  share_over_batch(&job.key, job.query.shape[BATCH]);
  share_over_batch(&job.value, job.query.shape[BATCH]);
  TRY(layout_check("key, for the whole batch,", &job.key));
  TRY(layout_check("value, for the whole batch,", &job.value));
  TRY(describe(&job, "attn_mask", attn_mask, scale));
  int64_t heads = job.query.shape[HEAD], key_heads = job.key.shape[HEAD],
          size = job.value.shape[COLUMN];
  REQUIRE(enable_gqa || key_heads == heads || key_heads == 1,
          "query has %" PRId64 " heads and key %" PRId64 ", which needs enable_gqa", heads,
          key_heads);
  if (query->rank == 4) {
    TRY(settle_heads(call, out, query, size, &job.out));
  } else {
    clops_tensor layout = *query;
    layout.shape[query->rank - 1] = size;
    TRY(call_result(call, out, layout_contiguous(query->dtype, shape_of(&layout))));
    job.out = with_batch_and_heads(out);
  }
  return attention_forward(call, &job);
}

static clops_tensor logsumexp_of(const attention *job, bool is_wanted) {
  const int64_t *query = job->query.shape;
  return layout_contiguous(CLOPS_F32,
                           CLOPS_INTS(query[BATCH], query[HEAD],
                                      is_wanted ? round_up(query[ROW], LOGSUMEXP_ALIGNMENT) : 0));
}

OPERATOR(scaled_dot_product_efficient_attention,
         "aten._scaled_dot_product_efficient_attention.default", ATTENDED, (TENSOR, query),
         (TENSOR, key), (TENSOR, value), (TENSOR_OR_NONE, attn_bias), (BOOL, compute_log_sumexp),
         (FLOAT, dropout_p, FLOAT(0)), (BOOL, is_causal, BOOL(false)),
         (SCALAR_OR_NONE, scale, NONE), (RESULT, output), (RESULT, log_sumexp),
         (RESULT, philox_seed), (RESULT, philox_offset)) {
  attention job = {*query, *key, *value, .dropout = dropout_p, .is_causal = is_causal};
  TRY(describe(&job, "attn_bias", attn_bias, scale));
  clops_tensor number = {.dtype = CLOPS_I64};
  TRY(settle_heads(call, output, query, value->shape[COLUMN], &job.out));
  TRY(call_result(call, log_sumexp, logsumexp_of(&job, compute_log_sumexp)));
  TRY(call_result(call, philox_seed, number));
  TRY(call_result(call, philox_offset, number));
  if (compute_log_sumexp)
    job.logsumexp = *log_sumexp;
  job.seed = *philox_seed;
  job.subsequence = *philox_offset;
  return attention_forward(call, &job);
}

static clops_status take_number(const char *name, const clops_tensor *given, clops_tensor *taken) {
  *taken = *given;
  return check_if_given(name, given, (clops_ints){0}, CLOPS_I64);
}

OPERATOR(scaled_dot_product_efficient_attention_backward,
         "aten._scaled_dot_product_efficient_attention_backward.default", ATTENDED,
         (TENSOR, grad_out_), (TENSOR, query), (TENSOR, key), (TENSOR, value),
         (TENSOR_OR_NONE, attn_bias), (TENSOR, out), (TENSOR, logsumexp), (TENSOR, philox_seed),
         (TENSOR, philox_offset), (FLOAT, dropout_p), (INTS, grad_input_mask),
         (BOOL, is_causal, BOOL(false)), (SCALAR_OR_NONE, scale, NONE), (RESULT, grad_query),
         (RESULT, grad_key), (RESULT, grad_value), (RESULT, grad_bias)) {
  attention job = {*query,
                   *key,
                   *value,
                   .dropout = dropout_p,
                   .is_causal = is_causal,
                   .out = *out,
                   .logsumexp = *logsumexp,
                   .grad_out = *grad_out_};
  TRY(describe(&job, "attn_bias", attn_bias, scale));
  clops_tensor result = *query, statistics = logsumexp_of(&job, true);
  result.shape[COLUMN] = value->shape[COLUMN];
  TRY(check_if_given("grad_out", grad_out_, shape_of(&result), query->dtype));
  TRY(check_if_given("out", out, shape_of(&result), query->dtype));
  TRY(check_if_given("logsumexp", logsumexp, shape_of(&statistics), CLOPS_F32));
  TRY(take_number("philox_seed", philox_seed, &job.seed));
  TRY(take_number("philox_offset", philox_offset, &job.subsequence));
  REQUIRE(grad_input_mask.count == 4, "grad_input_mask has %zu elements, not 4",
          grad_input_mask.count);
  bool wants_bias = grad_input_mask.data[3];
  REQUIRE(!wants_bias || (attn_bias && attn_bias->dtype != CLOPS_B8),
          "grad_input_mask asks for the gradient of attn_bias, which is None or b8");
  TRY(settle_heads(call, grad_query, query, query->shape[COLUMN], &job.grad_query));
  TRY(settle_heads(call, grad_key, key, key->shape[COLUMN], &job.grad_key));
  TRY(settle_heads(call, grad_value, value, value->shape[COLUMN], &job.grad_value));
  if (wants_bias) {
    TRY(call_result(call, grad_bias, scores_of(&job, attn_bias->dtype)));
    job.grad_mask = *grad_bias;
  }
  return attention_backward(call, &job);
}

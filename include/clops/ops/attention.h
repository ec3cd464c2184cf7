/*
 * Attention: softmax(query * key' * scale + mask) * value, in f16, bf16 or f32. Scores are computed
 * in f32 and never stored, so memory grows with the length and not with its square. As on CUDA,
 * matrix units round the weights and their gradients to the query's dtype before they multiply.
 *
 * `query` is [batch, heads, queries, size], `key` is [batch, key heads, keys, size], and `value` is
 * like `key` but may have another size. The key heads must divide the heads, and each serves that
 * many successive ones. Results of four dimensions lie in memory as [batch, length, heads, size].
 *
 * A mask is NULL, or broadcasts to [batch, heads, queries, keys]. One of f32 or of the query's
 * dtype is added. A b8 one is true where a query may see a key, and elsewhere hides even a score
 * that is NaN. With `is_causal`, query i sees the keys 0 to i. A query that sees no key has only
 * weights of zero. A `scale` of clops_none() means 1 / sqrt(size).
 */
#ifndef CLOPS_OPS_ATTENTION_H
#define CLOPS_OPS_ATTENTION_H

#include <clops/operator.h>

/**
 * aten.scaled_dot_product_attention.default, for inference. The three tensors may all lack the
 * batch, or the batch and the heads. Keys and values may have a batch of 1. Key heads other than 1
 * or all need `enable_gqa`.
 */
CLOPS_API clops_status clops_scaled_dot_product_attention(
    clops_context *context, const clops_tensor *query, const clops_tensor *key,
    const clops_tensor *value, const clops_tensor *attn_mask, double dropout_p, bool is_causal,
    clops_value scale, bool enable_gqa, clops_tensor *out);

/**
 * aten._scaled_dot_product_efficient_attention.default, which also gives what the backward pass
 * needs. `log_sumexp` is f32 [batch, heads, queries], padded with infinity to a multiple of 32
 * queries, or to none without `compute_log_sumexp`. The two i64 numbers say which weights were
 * dropped.
 */
CLOPS_API clops_status clops_scaled_dot_product_efficient_attention(
    clops_context *context, const clops_tensor *query, const clops_tensor *key,
    const clops_tensor *value, const clops_tensor *attn_bias, bool compute_log_sumexp,
    double dropout_p, bool is_causal, clops_value scale, clops_tensor *output,
    clops_tensor *log_sumexp, clops_tensor *philox_seed, clops_tensor *philox_offset);

/**
 * aten._scaled_dot_product_efficient_attention_backward.default. Its results repeat bit for bit. Of
 * the four flags of `grad_input_mask` only the last counts: it asks for `grad_bias`, which is
 * row-major [batch, heads, queries, keys] however `attn_bias` broadcasts. Otherwise that slot is
 * left alone.
 */
CLOPS_API clops_status clops_scaled_dot_product_efficient_attention_backward(
    clops_context *context, const clops_tensor *grad_out_, const clops_tensor *query,
    const clops_tensor *key, const clops_tensor *value, const clops_tensor *attn_bias,
    const clops_tensor *out, const clops_tensor *logsumexp, const clops_tensor *philox_seed,
    const clops_tensor *philox_offset, double dropout_p, clops_ints grad_input_mask, bool is_causal,
    clops_value scale, clops_tensor *grad_query, clops_tensor *grad_key, clops_tensor *grad_value,
    clops_tensor *grad_bias);

#endif

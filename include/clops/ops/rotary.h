/* Rotary position embedding. */
#ifndef CLOPS_OPS_ROTARY_H
#define CLOPS_OPS_ROTARY_H

#include <clops/operator.h>

/**
 * onnx.RotaryEmbedding.opset23, of torch.onnx.ops: turns each pair (a, b) among the first
 * `rotary_embedding_dim` elements of a head into (a cos - b sin, a sin + b cos), and copies the
 * rest. 0 stands for the whole head. A pair's members are neighbours if `interleaved`, and else lie
 * in the two halves of those elements.
 *
 * `x` is [batch, heads, tokens, size], or [batch, tokens, `num_heads` * size]. Both caches are
 * [batch, tokens, pairs], where a stride of 0 shares them across the batch. With `position_ids`,
 * which are [batch, tokens], they are [positions, pairs] instead: a negative position counts from
 * the end, and one out of range gives NaN and is reported as a bad index.
 *
 * The result has the dtype to which `x` and the caches promote, and a new one keeps each token's
 * heads together. `out` may be `x`. The same call with the sines negated gives the gradient.
 */
CLOPS_API clops_status clops_rotary_embedding(clops_context *context, const clops_tensor *x,
                                              const clops_tensor *cos_cache,
                                              const clops_tensor *sin_cache,
                                              const clops_tensor *position_ids, bool interleaved,
                                              int64_t num_heads, int64_t rotary_embedding_dim,
                                              clops_tensor *out);

#endif

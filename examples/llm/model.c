/* The model. Each function has a scope, so that its temporaries serve the next one. */
#include "llm.h"

/* Views belong to the scope, as other results do. */
static clops_tensor slice(const model *llm, const clops_tensor *tensor, int64_t dim, int64_t first,
                          int64_t count) {
  clops_tensor part = {0};
  clops_slice(llm->context, tensor, dim, clops_int(first), clops_int(first + count), 1, &part);
  return part;
}

/* Some of the heads in the rows of a matrix, as [1, heads, rows, head size]. */
static clops_tensor heads_of(const model *llm, const clops_tensor *rows, int64_t first,
                             int64_t count) {
  clops_tensor split = {0}, by_head = {0};
  clops_view(llm->context, rows, CLOPS_INTS(1, rows->shape[0], -1, llm->config.head_size), &split);
  clops_transpose(llm->context, &split, 1, 2, &by_head);
  return slice(llm, &by_head, 1, first, count);
}

static clops_tensor normalised(const model *llm, const clops_tensor *x,
                               const clops_tensor *weight) {
  clops_tensor out = {0};
  clops_rms_norm(llm->context, x, CLOPS_INTS(llm->config.width), weight,
                 clops_float(llm->config.epsilon), &out);
  return out;
}

/* Every product with a weight. It adds a bias or a residual, if there is one, as it stores. */
static void project(const model *llm, const clops_tensor *x, const matrix *weight,
                    const clops_tensor *added, clops_tensor *out) {
  if (weight->values.dtype == CLOPS_I32)
    clops_linear_int4(llm->context, x, &weight->values, weight->group, &weight->scales, added, out);
  else if (weight->values.dtype == CLOPS_I8)
    clops_linear_int8(llm->context, x, &weight->values, &weight->scales, added, out);
  else
    clops_linear(llm->context, x, &weight->values, added, out);
}

static void attend(const model *llm, const layer *own, const batch *in, const clops_tensor *x,
                   clops_tensor *out) {
  clops_context *context = llm->context;
  int64_t heads = llm->config.heads, key_heads = llm->config.key_heads,
          size = llm->config.head_size;
  clops_scope_begin();
  clops_tensor input = normalised(llm, x, &own->attention_norm), qkv = {0}, positions = {0};
  project(llm, &input, &own->qkv, llm->config.has_qkv_bias ? &own->qkv_bias : NULL, &qkv);

  /* Queries and keys turn in one launch, and keys and values enter the cache in another. */
  clops_tensor turned = heads_of(llm, &qkv, 0, heads + key_heads);
  clops_unsqueeze(context, &in->positions, 0, &positions);
  clops_rotary_embedding(context, &turned, &llm->cosines, &llm->sines, &positions, false, 0, 0,
                         &turned);
  clops_tensor fresh = slice(llm, &qkv, 1, heads * size, 2 * key_heads * size);
  clops_index_copy_(context, &own->cache, 0, &in->positions, &fresh);

  clops_tensor seen = slice(llm, &own->cache, 0, 0, in->seen), mixed = {0}, by_token = {0},
               rows = {0};
  clops_tensor queries = heads_of(llm, &qkv, 0, heads), keys = heads_of(llm, &seen, 0, key_heads);
  clops_tensor values = heads_of(llm, &seen, key_heads, key_heads);
  clops_scaled_dot_product_attention(context, &queries, &keys, &values, in->mask, 0, !in->mask,
                                     clops_none(), true, &mixed);
  clops_transpose(context, &mixed, 1, 2, &by_token);
  clops_reshape(context, &by_token, CLOPS_INTS(-1, heads * size), &rows);
  project(llm, &rows, &own->attention_out, x, out);
  clops_scope_end();
}

static void feed_forward(const model *llm, const layer *own, const clops_tensor *x,
                         clops_tensor *out) {
  int64_t width = llm->config.mlp_width;
  clops_scope_begin();
  clops_tensor input = normalised(llm, x, &own->mlp_norm), gate_up = {0}, hidden = {0};
  project(llm, &input, &own->gate_up, NULL, &gate_up);
  clops_tensor gate = slice(llm, &gate_up, 1, 0, width), up = slice(llm, &gate_up, 1, width, width);
  clops_silu(llm->context, &gate, &hidden);
  clops_mul_(llm->context, &hidden, &up); /* A graph fuses these two. */
  project(llm, &hidden, &own->down, x, out);
  clops_scope_end();
}

void forward(const model *llm, const batch *in, clops_tensor *logits) {
  clops_scope_begin();
  clops_tensor x = {0}, attended = {0};
  clops_embedding(llm->context, &llm->embedding, &in->ids, -1, false, false, &x);
  clops_tensor_create(llm->context, x.dtype, CLOPS_INTS(x.shape[0], x.shape[1]), &attended);
  for (const layer *own = llm->layers; own < llm->layers + llm->config.layers; own++) {
    attend(llm, own, in, &x, &attended);
    feed_forward(llm, own, &attended, &x);
  }
  clops_tensor scored = in->scores_all ? x : slice(llm, &x, 0, x.shape[0] - 1, 1);
  clops_tensor output = normalised(llm, &scored, &llm->norm);
  project(llm, &output, &llm->head, NULL, logits);
  clops_scope_keep(logits);
  clops_scope_end();
}

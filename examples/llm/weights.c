/* The model's tensors: its weights, under transformers' names, its caches and its angles. */
#include "llm.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct loader {
  clops_context *context;
  clops_safetensors *file; /* NULL for random weights. */
  precision kept;
  char prefix[64];
  size_t loaded;
} loader;

static void load(loader *from, const char *name, clops_tensor *into) {
  char whole[128];
  snprintf(whole, sizeof whole, "%s%s", from->prefix, name);
  from->loaded++;
  if (from->file)
    clops_safetensors_load(from->context, from->file, whole, into);
  else
    clops_normal_(from->context, into, strstr(name, "norm") ? 1 : 0, 0.02);
}

static clops_tensor weight(loader *from, const char *name, clops_ints shape) {
  clops_tensor made = {0};
  clops_tensor_create(from->context, from->kept.dtype, shape, &made);
  load(from, name, &made);
  return made;
}

/* Weights that multiply the same input are stacked, so that one product serves them all. */
static clops_tensor stacked(loader *from, const char *const *names, clops_ints rows,
                            clops_ints shape) {
  clops_tensor made = {0}, parts[3] = {{0}};
  clops_tensor_create(from->context, from->kept.dtype, shape, &made);
  clops_split_with_sizes(from->context, &made, rows, 0, &(clops_results){parts, rows.count, 0});
  for (size_t i = 0; i < rows.count; i++)
    load(from, names[i], &parts[i]);
  return made;
}

/* A matrix whose shape does not suit int4 takes int8. */
static matrix quantised(const loader *from, const clops_tensor *plain) {
  int64_t rows = plain->shape[0], length = plain->shape[1], divisor = length & -length;
  matrix made = {.group = divisor < from->kept.group ? divisor : from->kept.group};
  if (from->kept.bits == 8 || made.group < 32 || rows % 8 != 0) {
    clops_quantize_int8(from->context, plain, &made.values, &made.scales);
    return made;
  }
  clops_tensor levels = {0};
  clops_quantize_int4(from->context, plain, made.group, &levels, &made.scales);
  clops_convert_weight_to_int4pack(from->context, &levels, divisor < 128 ? divisor / 16 : 8,
                                   &made.values);
  clops_tensor_release(&levels);
  return made;
}

/* Releases what it quantises, so that the device holds only one such matrix at a time. */
static matrix as_matrix(const loader *from, clops_tensor plain) {
  if (!from->kept.bits)
    return (matrix){.values = plain};
  matrix made = quantised(from, &plain);
  clops_tensor_release(&plain);
  return made;
}

static void load_layer(loader *from, const config *sizes, int64_t positions, layer *own) {
  static const char *const qkv[] = {"self_attn.q_proj.weight", "self_attn.k_proj.weight",
                                    "self_attn.v_proj.weight"};
  static const char *const biases[] = {"self_attn.q_proj.bias", "self_attn.k_proj.bias",
                                       "self_attn.v_proj.bias"};
  static const char *const gate_up[] = {"mlp.gate_proj.weight", "mlp.up_proj.weight"};
  int64_t width = sizes->width, mlp = sizes->mlp_width;
  int64_t queries = sizes->heads * sizes->head_size, keys = sizes->key_heads * sizes->head_size;
  clops_ints rows = CLOPS_INTS(queries, keys, keys);
  own->attention_norm = weight(from, "input_layernorm.weight", CLOPS_INTS(width));
  own->qkv = as_matrix(from, stacked(from, qkv, rows, CLOPS_INTS(queries + 2 * keys, width)));
  if (sizes->has_qkv_bias)
    own->qkv_bias = stacked(from, biases, rows, CLOPS_INTS(queries + 2 * keys));
  own->attention_out =
      as_matrix(from, weight(from, "self_attn.o_proj.weight", CLOPS_INTS(width, queries)));
  own->mlp_norm = weight(from, "post_attention_layernorm.weight", CLOPS_INTS(width));
  own->gate_up =
      as_matrix(from, stacked(from, gate_up, CLOPS_INTS(mlp, mlp), CLOPS_INTS(2 * mlp, width)));
  own->down = as_matrix(from, weight(from, "mlp.down_proj.weight", CLOPS_INTS(width, mlp)));
  /* A masked value is still multiplied by its weight of 0, so it must not be NaN. */
  clops_zeros(from->context, CLOPS_INTS(positions, 2 * keys), from->kept.dtype, &own->cache);
}

/* Old checkpoints also hold the frequencies, which are computed here. */
static void refuse_unused(const loader *from) {
  size_t count = 0;
  const char *name = NULL;
  for (size_t i = 0; (name = clops_safetensors_name(from->file, i)); i++)
    count += !strstr(name, "rotary_emb.inv_freq");
  if (count > from->loaded && clops_scope_status() == CLOPS_OK)
    fail("the weights have %zu tensors, but this model has a place for only %zu", count,
         from->loaded);
}

static float frequency_of(const config *sizes, int64_t pair) {
  float plain = 1 / powf((float)sizes->rope_theta, (float)(2 * pair) / (float)sizes->head_size);
  if (sizes->rope_factor == 0)
    return plain;
  double turns = sizes->rope_length * plain / (2 * acos(-1));
  double kept = fmin(fmax((turns - sizes->rope_low) / (sizes->rope_high - sizes->rope_low), 0), 1);
  return (float)(plain * (kept + (1 - kept) / sizes->rope_factor));
}

/* The angles are f32, as in transformers. */
static clops_tensor angle_table(const model *llm, clops_dtype dtype, int64_t positions,
                                float (*function)(float)) {
  int64_t pairs = llm->config.head_size / 2;
  size_t size = (size_t)(positions * pairs) * sizeof(float);
  float *values = malloc(size);
  if (!values)
    fail("out of memory");
  for (int64_t pair = 0; pair < pairs; pair++) {
    float frequency = frequency_of(&llm->config, pair);
    for (int64_t position = 0; position < positions; position++)
      values[position * pairs + pair] = function((float)position * frequency);
  }
  clops_tensor exact = {0}, rounded = {0};
  clops_tensor_create(llm->context, CLOPS_F32, CLOPS_INTS(positions, pairs), &exact);
  clops_tensor_upload(&exact, values, size);
  free(values);
  if (dtype == CLOPS_F32)
    return exact;
  clops_to_copy(llm->context, &exact, dtype, CLOPS_PRESERVE_FORMAT, &rounded);
  return rounded;
}

void load_model(model *llm, const char *folder, precision kept, int64_t positions) {
  const config *sizes = &llm->config;
  const char *embedding = "model.embed_tokens.weight", *head = "lm_head.weight";
  loader from = {.context = llm->context, .kept = kept};
  clops_tensor stored = {.dtype = folder ? CLOPS_NO_DTYPE : sizes->dtype};
  if (folder) {
    clops_safetensors_open(folder, &from.file);
    clops_safetensors_load(NULL, from.file, embedding, &stored);
  }
  from.kept.dtype = kept.dtype ? kept.dtype : stored.dtype;
  clops_ints table = CLOPS_INTS(sizes->vocabulary, sizes->width);
  llm->embedding = weight(&from, embedding, table);
  bool has_head = !sizes->is_tied || clops_safetensors_has(from.file, head);
  if (has_head)
    llm->head = as_matrix(&from, weight(&from, head, table));
  else
    llm->head = kept.bits ? quantised(&from, &llm->embedding) : (matrix){.values = llm->embedding};
  llm->norm = weight(&from, "model.norm.weight", CLOPS_INTS(sizes->width));
  llm->layers = calloc((size_t)sizes->layers, sizeof(layer));
  if (!llm->layers)
    fail("out of memory");
  for (int i = 0; i < sizes->layers; i++) {
    snprintf(from.prefix, sizeof from.prefix, "model.layers.%d.", i);
    load_layer(&from, sizes, positions, &llm->layers[i]);
  }
  refuse_unused(&from);
  clops_safetensors_close(from.file);
  llm->cosines = angle_table(llm, from.kept.dtype, positions, cosf);
  llm->sines = angle_table(llm, from.kept.dtype, positions, sinf);
}

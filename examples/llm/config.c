/* Reading config.json. What would change the model's meaning and is not understood is refused. */
#include "llm.h"

#include <cjson/cJSON.h>
#include <errno.h>
#include <math.h>
#include <string.h>

enum { MOST_BYTES = 1 << 20, MOST_SIZE = 1 << 24, MOST_LAYERS = 4096 };
#define REQUIRED 0

/* NULL for null too. */
static const cJSON *member(const cJSON *object, const char *name) {
  const cJSON *found = cJSON_GetObjectItemCaseSensitive(object, name);
  return cJSON_IsNull(found) ? NULL : found;
}

static double positive(const cJSON *object, const char *name, double otherwise) {
  const cJSON *found = member(object, name);
  double value = found ? cJSON_GetNumberValue(found) : otherwise;
  if (!(value > 0 && isfinite(value)))
    fail("config.json needs \"%s\" as a positive number", name);
  return value;
}

static int64_t count(const cJSON *object, const char *name, int64_t otherwise, int most) {
  double value = positive(object, name, (double)otherwise);
  if (value != trunc(value) || value > most)
    fail("config.json needs \"%s\" as a whole number up to %d", name, most);
  return (int64_t)value;
}

static const char *word(const cJSON *object, const char *name, const char *otherwise) {
  const cJSON *found = member(object, name);
  if (found && !cJSON_IsString(found))
    fail("config.json needs \"%s\" as a string", name);
  return found ? found->valuestring : otherwise;
}

static bool is(const char *a, const char *b) {
  return strcmp(a, b) == 0;
}

static cJSON *parse(const char *folder) {
  static char path[4096], text[MOST_BYTES + 1];
  snprintf(path, sizeof path, "%s/config.json", folder);
  FILE *file = fopen(path, "rb");
  size_t size = file ? fread(text, 1, sizeof text, file) : 0;
  if (!file || ferror(file))
    fail("%s: %s", path, strerror(errno));
  fclose(file);
  cJSON *root = size <= MOST_BYTES ? cJSON_ParseWithOpts(text, NULL, true) : NULL;
  if (!cJSON_IsObject(root))
    fail("%s is no JSON object of at most 1 MiB", path);
  return root;
}

/* transformers 5 has all of it in "rope_parameters". */
static void read_rope(const cJSON *root, config *read) {
  const cJSON *rope =
      member(root, member(root, "rope_scaling") ? "rope_scaling" : "rope_parameters");
  const char *kind = word(rope, "rope_type", word(rope, "type", "default"));
  read->rope_theta = positive(rope, "rope_theta", positive(root, "rope_theta", 10000));
  if (positive(rope, "partial_rotary_factor", positive(root, "partial_rotary_factor", 1)) != 1)
    fail("config.json: only a \"partial_rotary_factor\" of 1 is known");
  if (is(kind, "llama3")) {
    read->rope_factor = positive(rope, "factor", REQUIRED);
    read->rope_low = positive(rope, "low_freq_factor", REQUIRED);
    read->rope_high = positive(rope, "high_freq_factor", REQUIRED);
    read->rope_length = positive(rope, "original_max_position_embeddings", REQUIRED);
  } else if (!is(kind, "default")) {
    fail("config.json: the rope type is \"%s\", but must be default or llama3", kind);
  }
}

config read_config(const char *folder) {
  cJSON *root = parse(folder);
  const char *type = word(root, "model_type", "llama"),
             *activation = word(root, "hidden_act", "silu");
  if (!is(type, "llama") && !is(type, "mistral") && !is(type, "qwen2"))
    fail("config.json: \"model_type\" is \"%s\", but must be llama, mistral or qwen2", type);
  if (!is(activation, "silu"))
    fail("config.json: \"hidden_act\" is \"%s\", but must be silu", activation);
  if (member(root, "quantization_config"))
    fail("config.json: quantised weights cannot be read");
  const char *dtype = word(root, "dtype", word(root, "torch_dtype", "float32"));
  config read = {.vocabulary = count(root, "vocab_size", REQUIRED, MOST_SIZE),
                 .width = count(root, "hidden_size", REQUIRED, MOST_SIZE),
                 .mlp_width = count(root, "intermediate_size", REQUIRED, MOST_SIZE),
                 .layers = count(root, "num_hidden_layers", REQUIRED, MOST_LAYERS),
                 .heads = count(root, "num_attention_heads", REQUIRED, MOST_SIZE),
                 .most_tokens = MOST_SIZE,
                 .epsilon = positive(root, "rms_norm_eps", 1e-6),
                 .is_tied = cJSON_IsTrue(member(root, "tie_word_embeddings")),
                 .has_qkv_bias = is(type, "qwen2"),
                 .dtype = is(dtype, "bfloat16")  ? CLOPS_BF16
                          : is(dtype, "float16") ? CLOPS_F16
                                                 : CLOPS_F32};
  read.key_heads = count(root, "num_key_value_heads", read.heads, MOST_SIZE);
  read.head_size = count(root, "head_dim", read.width / read.heads, MOST_SIZE);
  /* Up to its length, a sliding window hides nothing. */
  if (!cJSON_IsNull(cJSON_GetObjectItemCaseSensitive(root, "sliding_window")) &&
      (is(type, "mistral") || cJSON_IsTrue(member(root, "use_sliding_window"))))
    read.most_tokens = count(root, "sliding_window", 4096, MOST_SIZE);
  read_rope(root, &read);
  cJSON_Delete(root);
  return read;
}

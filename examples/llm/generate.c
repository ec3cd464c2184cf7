/* Reading the prompt, and then replaying one graph for each new token. */
#include "llm.h"

#include <inttypes.h>
#include <time.h>

/* A graph's shapes are fixed, so it attends to the cache in steps of so many positions. */
enum { SEEN_STEP = 256 };

/* All that changes from token to token is on the device, where a graph can read it. */
typedef struct decoder {
  const model *llm;
  const request *asked;
  clops_tensor token, position; /* i64 [1]. */
  clops_tensor places;          /* 0, 1, 2 and so on, for the whole cache. */
  int64_t seen;
  clops_graph *graph;
} decoder;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void sample(decoder *state, const clops_tensor *scores) {
  clops_context *context = state->llm->context;
  clops_tensor best = {0}, ids = {0}, wide = {0}, scaled = {0}, chances = {0}, drawn = {0};
  int64_t count = state->asked->top_k < scores->shape[0] ? state->asked->top_k : scores->shape[0];
  clops_topk(context, scores, count, 0, true, true, &best, &ids);
  clops_to_copy(context, &best, CLOPS_F32, CLOPS_PRESERVE_FORMAT, &wide);
  clops_div_scalar(context, &wide, clops_float(state->asked->temperature), &scaled);
  clops_softmax(context, &scaled, 0, false, &chances);
  clops_multinomial(context, &chances, 1, true, &drawn);
  clops_gather(context, &ids, 0, &drawn, false, &state->token);
}

static void predict(decoder *state, const batch *in) {
  clops_tensor logits = {0}, scores = {0};
  forward(state->llm, in, &logits);
  clops_squeeze_dim(state->llm->context, &logits, 0, &scores);
  if (state->asked->temperature > 0)
    sample(state, &scores);
  else
    clops_argmax(state->llm->context, &scores, clops_int(0), true, &state->token);
}

static clops_tensor first_places(const decoder *state, int64_t count) {
  clops_tensor first = {0};
  clops_slice(state->llm->context, &state->places, 0, clops_none(), clops_int(count), 1, &first);
  return first;
}

static void read_prompt(decoder *state) {
  int64_t count = state->asked->id_count, last = count - 1;
  clops_scope_begin();
  batch prompt = {.positions = first_places(state, count), .seen = count};
  clops_tensor_create(state->llm->context, CLOPS_I64, CLOPS_INTS(count), &prompt.ids);
  clops_tensor_upload(&prompt.ids, state->asked->ids, (size_t)count * sizeof(int64_t));
  clops_tensor_upload(&state->position, &last, sizeof last);
  predict(state, &prompt);
  clops_scope_end();
}

static void step(decoder *state) {
  clops_context *context = state->llm->context;
  clops_scope_begin();
  clops_tensor places = first_places(state, state->seen), mask = {0};
  clops_add_scalar(context, &state->position, clops_int(1), clops_int(1), &state->position);
  clops_le(context, &places, &state->position, &mask);
  predict(state, &(batch){state->token, state->position, state->seen, .mask = &mask});
  clops_scope_end();
}

/* Makes sure that a step sees this position. Returns the seconds that a new graph took. */
static double prepare_step(decoder *state, int64_t position) {
  int64_t seen = (position / SEEN_STEP + 1) * SEEN_STEP, most = state->places.shape[0];
  seen = seen < most ? seen : most;
  bool is_ready = seen == state->seen || state->asked->is_eager;
  state->seen = seen;
  if (is_ready)
    return 0;
  double start = now();
  clops_graph_release(state->graph);
  state->graph = NULL;
  clops_graph_begin(state->llm->context, (clops_tensors){0}, &state->graph);
  step(state);
  clops_graph_end(state->graph, (clops_tensors){0});
  return now() - start;
}

static uint64_t launches_so_far(clops_context *context) {
  clops_statistics counted = {.size = sizeof counted};
  clops_context_statistics(context, &counted);
  return counted.launches;
}

/* Waits for the token. False after an error, and for the one that stops the answer. */
static bool show_token(const decoder *state, FILE *stream, const char *separator) {
  int64_t id = 0;
  if (clops_tensor_download(&state->token, &id, sizeof id) != CLOPS_OK)
    return false;
  if (stream) {
    fprintf(stream, "%s%" PRId64, separator, id);
    fflush(stream);
  }
  return id != state->asked->stop;
}

static void run(decoder *state, FILE *stream) {
  clops_context *context = state->llm->context;
  const request *asked = state->asked;
  clops_context_seed(context, (uint64_t)asked->seed);
  clops_synchronize(context);
  double start = now(), recording = 0;
  read_prompt(state);
  bool goes_on = show_token(state, stream, "");
  double read = now();
  uint64_t launches = launches_so_far(context);
  int64_t steps = 0;
  for (; goes_on && steps < asked->tokens - 1; steps++) {
    recording += prepare_step(state, asked->id_count + steps);
    if (asked->is_eager)
      step(state);
    else
      clops_graph_replay(state->graph, (clops_tensors){0}, NULL, 0);
    goes_on = show_token(state, stream, ",");
  }
  double decoding = now() - read - recording;
  if (clops_scope_status() != CLOPS_OK)
    return;
  if (stream) {
    fputc('\n', stream);
    fflush(stream);
  }
  fprintf(stderr, "prompt: %" PRId64 " tokens, %.1f tokens/s\n", asked->id_count,
          (double)asked->id_count / (read - start));
  if (steps > 0)
    fprintf(stderr,
            "decoding: %" PRId64 " tokens, %.1f tokens/s, %" PRIu64
            " launches each; recording took %.3f s more\n",
            steps, (double)steps / decoding,
            (launches_so_far(context) - launches) / (uint64_t)steps, recording);
}

void generate(const model *llm, const request *asked) {
  decoder state = {.llm = llm, .asked = asked};
  clops_tensor_create(llm->context, CLOPS_I64, CLOPS_INTS(1), &state.token);
  clops_tensor_create(llm->context, CLOPS_I64, CLOPS_INTS(1), &state.position);
  clops_arange(llm->context, clops_int(0), clops_int(llm->cosines.shape[0]), clops_int(1),
               CLOPS_I64, &state.places);
  for (int64_t i = 0; i < asked->runs; i++)
    run(&state, i == 0 ? stdout : NULL);
  clops_graph_release(state.graph);
}

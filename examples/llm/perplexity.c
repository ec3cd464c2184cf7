/* How well the model predicts a text, by which to judge a dtype or a quantisation. */
#include "llm.h"

#include <math.h>

enum { REDUCTION_MEAN = 1, NO_IGNORED_ID = -1 };

static clops_tensor uploaded(clops_context *context, const int64_t *ids, int64_t count) {
  clops_tensor made = {0};
  clops_tensor_create(context, CLOPS_I64, CLOPS_INTS(count), &made);
  clops_tensor_upload(&made, ids, (size_t)count * sizeof *ids);
  return made;
}

void print_perplexity(const model *llm, const request *asked) {
  clops_context *context = llm->context;
  int64_t count = asked->id_count - 1;
  batch text = {.ids = uploaded(context, asked->ids, count), .seen = count, .scores_all = true};
  clops_arange(context, clops_int(0), clops_int(count), clops_int(1), CLOPS_I64, &text.positions);
  clops_tensor next = uploaded(context, asked->ids + 1, count);
  clops_tensor logits = {0}, wide = {0}, logs = {0}, loss = {0}, total = {0};
  forward(llm, &text, &logits);
  clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(count, llm->config.vocabulary), &wide);
  clops_copy_(context, &wide, &logits);
  clops_log_softmax(context, &wide, 1, false, &logs);
  clops_nll_loss_forward(context, &logs, &next, NULL, REDUCTION_MEAN, NO_IGNORED_ID, &loss, &total);
  float mean = 0;
  if (clops_tensor_download(&loss, &mean, sizeof mean) == CLOPS_OK)
    printf("%.3f\n", expf(mean));
}

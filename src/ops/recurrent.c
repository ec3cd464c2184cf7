/* Recurrent networks. */
#include "engines/recurrent/recurrent.h"
#include "dispatch/operator.h"

#include <stdio.h>

enum { MASK_FLAGS = 4 };

/* The arguments that both operators take. */
typedef struct network {
  const clops_tensor *input, *hx, *cx;
  clops_tensors weight;
  int64_t weight_stride0, mode, hidden_size, proj_size, num_layers, directions;
  bool batch_first;
  clops_ints batch_sizes;
} network;

#define NETWORK                                                                                    \
  {                                                                                                \
    input, hx, cx, weight, weight_stride0, mode, hidden_size, proj_size, num_layers,               \
        bidirectional ? 2 : 1, batch_first &&batch_sizes.count == 0, batch_sizes                   \
  }

static clops_status check_input(const network *it, int64_t *batch) {
  const clops_tensor *input = it->input;
  clops_ints sizes = it->batch_sizes;
  int rank = sizes.count ? 2 : 3;
  REQUIRE(input->rank == rank && element_count(input) > 0,
          "input is %s, but must have %d dimensions, none of them empty", SHAPE_TEXT(input), rank);
  *batch = sizes.count ? sizes.data[0] : input->shape[it->batch_first ? 0 : 1];
  int64_t left = sizes.count ? input->shape[0] : 0;
  for (size_t i = 0; i < sizes.count && left >= 0; left -= sizes.data[i++])
    REQUIRE(sizes.data[i] > 0 && sizes.data[i] <= sizes.data[i ? i - 1 : 0],
            "batch_sizes[%zu] is %" PRId64 ", but they must be positive and never rise", i,
            sizes.data[i]);
  REQUIRE(left == 0, "batch_sizes must add up to the %" PRId64 " rows of input", input->shape[0]);
  return CLOPS_OK;
}

static clops_status check_weights(const network *it) {
  int64_t kinds = it->weight_stride0, features = it->input->shape[it->input->rank - 1];
  REQUIRE(kinds == INPUT_BIAS || kinds == WEIGHT_KINDS,
          "weight_stride0 is %" PRId64 ", but must be 2 or 4", kinds);
  REQUIRE((int64_t)it->weight.count == kinds * it->directions,
          "weight has %zu tensors, but must have weight_stride0 for each direction",
          it->weight.count);
  for (int i = 0; i < (int)it->weight.count; i++) {
    char name[24];
    snprintf(name, sizeof name, "weight[%d]", i);
    int64_t shape[] = {GATES_OF(it->mode) * it->hidden_size,
                       i % kinds == INPUT_WEIGHT ? features : it->hidden_size};
    TRY(check_if_given(name, &it->weight.data[i],
                       (clops_ints){shape, i % kinds < INPUT_BIAS ? 2 : 1}, it->input->dtype));
  }
  return CLOPS_OK;
}

static clops_status check_network(const network *it) {
  REQUIRE(it->mode >= MODE_RELU && it->mode <= MODE_GRU,
          "mode is %" PRId64 ", but must be 0, 1, 2 or 3", it->mode);
  if (it->proj_size != 0 || it->num_layers != 1)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "%s is not supported",
                   it->proj_size ? "a proj_size other than 0" : "a num_layers other than 1");
  int64_t batch = 0;
  TRY(check_input(it, &batch));
  REQUIRE(it->hidden_size > 0 && it->hidden_size <= INT32_MAX,
          "hidden_size is %" PRId64 ", but must be from 1 to %d", it->hidden_size, INT32_MAX);
  REQUIRE(it->cx || it->mode != MODE_LSTM, "cx is None, but an LSTM needs it");
  REQUIRE(!it->cx || it->mode == MODE_LSTM, "cx is given, but only an LSTM has a cell state");
  clops_ints state = CLOPS_INTS(it->directions, batch, it->hidden_size);
  TRY(check_if_given("hx", it->hx, state, it->input->dtype));
  TRY(check_if_given("cx", it->cx, state, it->input->dtype));
  return check_weights(it);
}

/* Turns a caller's sequence into the engine's. */
static clops_tensor steps_first(const network *it, const clops_tensor *sequence) {
  if (it->batch_sizes.count)
    return view_broadcast(sequence, CLOPS_INTS(1, sequence->shape[0], sequence->shape[1]));
  return it->batch_first ? view_in_order(sequence, (const int[]){2, 0, 1}) : *sequence;
}

/* As in PyTorch, the steps of a resulting sequence are outermost in memory. */
static clops_tensor sequence_layout(const network *it, int64_t columns) {
  const clops_tensor *input = it->input;
  if (it->batch_sizes.count)
    return layout_contiguous(input->dtype, CLOPS_INTS(input->shape[0], columns));
  return layout_ordered(input->dtype, CLOPS_INTS(input->shape[0], input->shape[1], columns),
                        (const int[]){2, !it->batch_first, it->batch_first});
}

static clops_status settle_like(op_call *call, clops_tensor *slot, const clops_tensor *model) {
  return call_result(call, slot, layout_contiguous(model->dtype, shape_of(model)));
}

OPERATOR(cudnn_rnn, "aten._cudnn_rnn.default", FLOATS, (TENSOR, input), (TENSORS, weight),
         (INT, weight_stride0), (TENSOR_OR_NONE, weight_buf), (TENSOR, hx), (TENSOR_OR_NONE, cx),
         (INT, mode), (INT, hidden_size), (INT, proj_size), (INT, num_layers), (BOOL, batch_first),
         (FLOAT, dropout), (BOOL, train), (BOOL, bidirectional), (INTS, batch_sizes),
         (TENSOR_OR_NONE, dropout_state), (RESULT, output), (RESULT, hy), (RESULT, cy),
         (RESULT, reserve), (RESULT, new_weight_buf)) {
  (void)weight_buf, (void)dropout, (void)train, (void)dropout_state;
  const network it = NETWORK;
  TRY(check_network(&it));
  clops_tensor nothing = layout_contiguous(input->dtype, CLOPS_INTS(0));
  TRY(call_result(call, output, sequence_layout(&it, it.directions * hidden_size)));
  TRY(settle_like(call, hy, hx));
  TRY(settle_like(call, cy, cx ? cx : &nothing));
  TRY(call_result(call, reserve, layout_contiguous(CLOPS_U8, CLOPS_INTS(0))));
  TRY(call_result(call, new_weight_buf, nothing));
  clops_tensor from = steps_first(&it, input), to = steps_first(&it, output);
  recurrent_job job = {(int)mode, {&from, hx, cx}, weight, batch_sizes};
  return recurrent_forward(call, &job, (recurrent_ends){&to, hy, cx ? cy : NULL});
}

OPERATOR(cudnn_rnn_backward, "aten._cudnn_rnn_backward.default", FLOATS, (TENSOR, input),
         (TENSORS, weight), (INT, weight_stride0), (TENSOR, weight_buf), (TENSOR, hx),
         (TENSOR_OR_NONE, cx), (TENSOR, output), (TENSOR_OR_NONE, grad_output),
         (TENSOR_OR_NONE, grad_hy), (TENSOR_OR_NONE, grad_cy), (INT, mode), (INT, hidden_size),
         (INT, proj_size), (INT, num_layers), (BOOL, batch_first), (FLOAT, dropout), (BOOL, train),
         (BOOL, bidirectional), (INTS, batch_sizes), (TENSOR_OR_NONE, dropout_state),
         (TENSOR, reserve), (INTS, output_mask), (RESULT, grad_input), (RESULT, grad_hx),
         (RESULT, grad_cx), (RESULTS, grad_weight)) {
  (void)weight_buf, (void)dropout, (void)dropout_state, (void)reserve;
  const network it = NETWORK;
  TRY(check_network(&it));
  clops_tensor sequence = sequence_layout(&it, it.directions * hidden_size);
  TRY(check_if_given("output", output, shape_of(&sequence), input->dtype));
  TRY(check_if_given("grad_output", grad_output, shape_of(&sequence), input->dtype));
  TRY(check_if_given("grad_hy", grad_hy, shape_of(hx), input->dtype));
  TRY(check_if_given("grad_cy", cx ? grad_cy : NULL, shape_of(hx), input->dtype));
  REQUIRE(output_mask.count == MASK_FLAGS, "output_mask has %zu elements, not 4",
          output_mask.count);
  clops_tensor *grad_weights = NULL;
  if (!grad_output && !grad_hy && !grad_cy)
    return call_result_list(grad_weight, weight.count, &grad_weights);
  REQUIRE(train, "train is false, but only a training pass has gradients");

  TRY(call_result(call, grad_input, sequence_layout(&it, input->shape[input->rank - 1])));
  TRY(settle_like(call, grad_hx, hx));
  if (cx)
    TRY(settle_like(call, grad_cx, cx));
  size_t wanted = output_mask.data[MASK_FLAGS - 1] ? weight.count : 0;
  TRY(call_result_list(grad_weight, wanted, &grad_weights));
  for (size_t i = 0; i < wanted; i++)
    TRY(settle_like(call, &grad_weights[i], &weight.data[i]));
  clops_tensor from = steps_first(&it, input), grad_from = steps_first(&it, grad_input);
  clops_tensor to = steps_first(&it, output),
               grad_to = steps_first(&it, grad_output ? grad_output : output);
  recurrent_job job = {(int)mode, {&from, hx, cx}, weight, batch_sizes};
  return recurrent_backward(
      call, &job, &to, (recurrent_ends){grad_output ? &grad_to : NULL, grad_hy, grad_cy},
      (recurrent_ends){&grad_from, grad_hx, cx ? grad_cx : NULL}, grad_weights);
}

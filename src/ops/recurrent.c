/* Recurrent networks. */
#include "dispatch/operator.h"
#include "engines/lstm/lstm.h"

enum { MODE_LSTM = 2, MASK_FLAGS = 4 };

static clops_status check_supported(int64_t mode, int64_t proj_size, int64_t num_layers,
                                    double dropout, bool bidirectional, clops_ints batch_sizes) {
  REQUIRE(mode >= 0 && mode <= 3, "mode is %" PRId64 ", but must be 0, 1, 2 or 3", mode);
  const char *feature = mode != MODE_LSTM   ? "a mode other than 2 (LSTM)"
                        : proj_size != 0    ? "a proj_size other than 0"
                        : num_layers != 1   ? "a num_layers other than 1"
                        : dropout != 0      ? "a dropout other than 0"
                        : bidirectional     ? "a bidirectional network"
                        : batch_sizes.count ? "a packed batch (batch_sizes)"
                                            : NULL;
  return feature ? FAILURE(CLOPS_ERROR_UNSUPPORTED, "%s is not supported", feature) : CLOPS_OK;
}

/* Turns a caller's sequence into the engine's, or back. */
static clops_tensor swapped_if(bool batch_first, const clops_tensor *sequence) {
  return batch_first ? view_in_order(sequence, (const int[]){2, 0, 1}) : *sequence;
}

/* As in PyTorch, the steps of a resulting sequence are outermost in memory. */
static clops_tensor sequence_layout(const clops_tensor *input, bool batch_first, int64_t width) {
  return layout_ordered(input->dtype, CLOPS_INTS(input->shape[0], input->shape[1], width),
                        (const int[]){2, !batch_first, batch_first});
}

static clops_status check_layer(const clops_tensor *input, clops_tensors weight,
                                int64_t weight_stride0, const clops_tensor *hx,
                                const clops_tensor *cx, int64_t hidden_size, bool batch_first) {
  static const char *const names[] = {"weight[0]", "weight[1]", "weight[2]", "weight[3]"};
  REQUIRE(input->rank == 3 && element_count(input) > 0,
          "input is %s, but must have 3 dimensions, none of them empty", SHAPE_TEXT(input));
  REQUIRE(hidden_size > 0 && hidden_size <= INT32_MAX,
          "hidden_size is %" PRId64 ", but must be from 1 to %d", hidden_size, INT32_MAX);
  REQUIRE(cx, "cx is None, but an LSTM needs it");
  clops_ints state = CLOPS_INTS(1, input->shape[batch_first ? 0 : 1], hidden_size);
  TRY(check_if_given("hx", hx, state, input->dtype));
  TRY(check_if_given("cx", cx, state, input->dtype));
  REQUIRE(weight.count == INPUT_BIAS || weight.count == LSTM_WEIGHTS,
          "weight has %zu tensors, but must have 2 or 4", weight.count);
  REQUIRE(weight_stride0 == (int64_t)weight.count,
          "weight_stride0 is %" PRId64 ", but weight has %zu tensors", weight_stride0,
          weight.count);
  for (size_t i = 0; i < weight.count; i++) {
    int64_t shape[] = {LSTM_GATES * hidden_size, i == INPUT_WEIGHT ? input->shape[2] : hidden_size};
    TRY(check_if_given(names[i], &weight.data[i], (clops_ints){shape, i < INPUT_BIAS ? 2 : 1},
                       input->dtype));
  }
  return CLOPS_OK;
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
  (void)weight_buf, (void)train, (void)dropout_state;
  TRY(check_supported(mode, proj_size, num_layers, dropout, bidirectional, batch_sizes));
  TRY(check_layer(input, weight, weight_stride0, hx, cx, hidden_size, batch_first));
  TRY(call_result(call, output, sequence_layout(input, batch_first, hidden_size)));
  TRY(settle_like(call, hy, hx));
  TRY(settle_like(call, cy, hx));
  TRY(call_result(call, reserve, layout_contiguous(CLOPS_U8, CLOPS_INTS(0))));
  TRY(call_result(call, new_weight_buf, layout_contiguous(input->dtype, CLOPS_INTS(0))));
  clops_tensor from = swapped_if(batch_first, input), to = swapped_if(batch_first, output);
  return lstm_forward(call, (lstm_ends){&from, hx, cx}, weight, (lstm_ends){&to, hy, cy});
}

OPERATOR(cudnn_rnn_backward, "aten._cudnn_rnn_backward.default", FLOATS, (TENSOR, input),
         (TENSORS, weight), (INT, weight_stride0), (TENSOR, weight_buf), (TENSOR, hx),
         (TENSOR_OR_NONE, cx), (TENSOR, output), (TENSOR_OR_NONE, grad_output),
         (TENSOR_OR_NONE, grad_hy), (TENSOR_OR_NONE, grad_cy), (INT, mode), (INT, hidden_size),
         (INT, proj_size), (INT, num_layers), (BOOL, batch_first), (FLOAT, dropout), (BOOL, train),
         (BOOL, bidirectional), (INTS, batch_sizes), (TENSOR_OR_NONE, dropout_state),
         (TENSOR, reserve), (INTS, output_mask), (RESULT, grad_input), (RESULT, grad_hx),
         (RESULT, grad_cx), (RESULTS, grad_weight)) {
  (void)weight_buf, (void)dropout_state, (void)reserve;
  TRY(check_supported(mode, proj_size, num_layers, dropout, bidirectional, batch_sizes));
  TRY(check_layer(input, weight, weight_stride0, hx, cx, hidden_size, batch_first));
  clops_ints sequence = CLOPS_INTS(input->shape[0], input->shape[1], hidden_size);
  TRY(check_if_given("output", output, sequence, input->dtype));
  TRY(check_if_given("grad_output", grad_output, sequence, input->dtype));
  TRY(check_if_given("grad_hy", grad_hy, shape_of(hx), input->dtype));
  TRY(check_if_given("grad_cy", grad_cy, shape_of(hx), input->dtype));
  REQUIRE(output_mask.count == MASK_FLAGS, "output_mask has %zu elements, not 4",
          output_mask.count);
  clops_tensor *grad_weights = NULL;
  if (!grad_output && !grad_hy && !grad_cy)
    return call_result_list(grad_weight, weight.count, &grad_weights);
  REQUIRE(train, "train is false, but only a training pass has gradients");

  TRY(call_result(call, grad_input, sequence_layout(input, batch_first, input->shape[2])));
  TRY(settle_like(call, grad_hx, hx));
  TRY(settle_like(call, grad_cx, hx));
  size_t wanted = output_mask.data[MASK_FLAGS - 1] ? weight.count : 0;
  TRY(call_result_list(grad_weight, wanted, &grad_weights));
  for (size_t i = 0; i < wanted; i++)
    TRY(settle_like(call, &grad_weights[i], &weight.data[i]));
  clops_tensor from = swapped_if(batch_first, input),
               grad_from = swapped_if(batch_first, grad_input);
  clops_tensor to = swapped_if(batch_first, output),
               grad_to = swapped_if(batch_first, grad_output ? grad_output : output);
  return lstm_backward(call, (lstm_ends){&from, hx, cx}, weight, &to,
                       (lstm_ends){grad_output ? &grad_to : NULL, grad_hy, grad_cy},
                       (lstm_ends){&grad_from, grad_hx, grad_cx}, grad_weights);
}

/* Running an LSTM layer through its steps. */
#include "engines/gemm/gemm.h"
#include "engines/lstm/layer.h"
#include "engines/map/copy.h"

static clops_status run_fused_step(const lstm_layer *layer, int64_t step,
                                   const clops_tensor *operands, const clops_tensor *hidden) {
  clops_tensor weights = transposed(layer->weights), cells = steps_of(layer->cells, step, 2);
  launch kernel;
  int64_t groups = 0;
  TRY(gemm_begin_fused(&kernel, layer->call, "lstm/fused", operands, &weights, layer->tier,
                       &groups));
  lstm_define_cells(&kernel, layer);
  pass_tensor(&kernel, &cells);
  pass_tensor(&kernel, hidden);
  pass_long(&kernel, hidden->stride[1]);
  return launch_run(&kernel, groups);
}

/* Each step writes its hidden state among the operands of the next. */
static clops_status run_steps(const lstm_layer *layer, const clops_tensor *operands) {
  for (int64_t step = 0; step < lstm_steps_to_run(layer); step++) {
    clops_tensor now = steps_of(*operands, step, 1), next = steps_of(*operands, step + 1, 1), sums;
    int mark = call_mark(layer->call);
    TRY(layer->tier == TIER_PORTABLE ? lstm_advance(layer, step, &now, &sums, &next)
                                     : run_fused_step(layer, step, &now, &next));
    call_release_since(layer->call, mark);
  }
  return CLOPS_OK;
}

static clops_status run_layer(const lstm_layer *layer, lstm_ends in, lstm_ends out) {
  op_call *call = layer->call;
  clops_tensor operands;
  TRY(lstm_new_factor(
      layer, CLOPS_INTS(layer->steps + 1, layer->batch * layer->pieces, layer->depth), &operands));
  if (layer->pieces > 1) /* What is given is whole in its first piece. */
    TRY(fill_tensor(call, &operands, clops_int(0)));
  clops_tensor first_pieces = operands;
  first_pieces.shape[1] = layer->batch;
  first_pieces.stride[1] *= layer->pieces;
  clops_tensor given = steps_of(first_pieces, 0, layer->steps);
  TRY(lstm_lay_operands(layer, in, &given));
  TRY(run_steps(layer, &operands));

  clops_tensor sequence = columns_of(steps_of(first_pieces, 1, layer->steps), 0, layer->width);
  clops_tensor hidden = steps_of(sequence, layer->steps - 1, 1);
  clops_tensor cell = steps_of(layer->cells, layer->steps, 1);
  TRY(copy_tensor(call, &sequence, out.sequence));
  TRY(copy_tensor(call, &hidden, out.hidden));
  return copy_tensor(call, &cell, out.cell);
}

clops_status lstm_forward(op_call *call, lstm_ends in, clops_tensors weights, lstm_ends out) {
  for (int mark = call_mark(call);; call_release_since(call, mark)) {
    lstm_layer layer;
    TRY(lstm_begin(call, in, weights, &layer));
    clops_status status = run_layer(&layer, in, out);
    if (!gemm_tier_gives_way(call, layer.tier, status))
      return status;
  }
}

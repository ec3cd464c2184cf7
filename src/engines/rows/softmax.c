/* Planning softmax and its gradient. */
#include "engines/rows/softmax.h"

#include "engines/rows/rows.h"
#include "runtime/tuning/tuning.h"

/* What a work-item of the largest team holds of a row. */
TUNABLE(softmax_held_bytes, 128, 128, 32, 256);

/* A view whose rows run along `dim`. */
static clops_tensor rows_along(const clops_tensor *tensor, int dim) {
  clops_tensor view = *tensor;
  if (view.rank == 0)
    view.rank = 1, view.shape[0] = view.stride[0] = 1;
  int order[CLOPS_MAX_RANK] = {dim};
  for (int other = view.rank - 1, placed = 1; other >= 0; other--)
    if (other != dim)
      order[placed++] = other;
  return view_in_order(&view, order);
}

clops_status softmax_run(op_call *call, enum softmax_form form, const clops_tensor *input,
                         const clops_tensor *output, int dim, const clops_tensor *result) {
  if (element_count(input) == 0)
    return CLOPS_OK;
  OFFER_TO_GRAPH(call, JOB_SOFTMAX, (&(offered_softmax){form, input, output, result, dim}));
  int reduced = output && form != LOGARITHM ? 2 : 1;
  /* With few registers, an output that only the map reads counts too. */
  int held = output && has_few_registers(call->device) ? 2 : reduced;
  rows job = {.reduced_inputs = reduced,
              .may_shift = true,
              .length_grows = true,
              .most_items = 1024,
              .most_bytes = TUNED(call, softmax_held_bytes) / held};
  job.operands[ROW_A] = rows_along(input, dim);
  job.operands[ROW_OUT] = rows_along(result, dim);
  if (output)
    job.operands[ROW_B] = rows_along(output, dim);
  row_plan plan = rows_plan(call, &job);

  launch kernel;
  rows_launch_begin(&kernel, call, output ? "rows/softmax_backward" : "rows/softmax", &job, &plan);
  define_number(&kernel, "LOGARITHM", form == LOGARITHM);
  if (form == SAFE)
    define_number(&kernel, "SAFE", 1);
  return launch_run(&kernel, rows_groups(&plan));
}

/* Softmax and its logarithm, with their gradients. */
#include "dispatch/operator.h"
#include "engines/copy.h"
#include "engines/rows.h"
#include "runtime/tuning.h"

/* What a work-item of the largest team holds of a row. */
TUNABLE(softmax_held_bytes, 128, 128, 32, 256);

/* SAFE gives zeros for a row of nothing but -inf. */
enum softmax_form { SHARES, SAFE, LOGARITHM };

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

/* Without `output` it runs forwards. */
static clops_status run(op_call *call, enum softmax_form form, const clops_tensor *input,
                        const clops_tensor *output, int64_t dim, clops_dtype dtype,
                        clops_tensor *slot) {
  int along = 0;
  TRY(wrap_dimension("dim", dim, input->rank, &along));
  TRY(call_result(call, slot, layout_contiguous(dtype, shape_of(input))));
  if (element_count(input) == 0)
    return CLOPS_OK;
  int reduced = output && form != LOGARITHM ? 2 : 1;
  /* With few registers, an output that only the map reads counts too. */
  int held = output && has_few_registers(call->device) ? 2 : reduced;
  rows job = {.reduced_inputs = reduced,
              .may_shift = true,
              .most_items = 1024,
              .most_bytes = TUNED(call, softmax_held_bytes) / held};
  job.operands[ROW_A] = rows_along(input, along);
  job.operands[ROW_OUT] = rows_along(slot, along);
  if (output)
    job.operands[ROW_B] = rows_along(output, along);
  row_plan plan = rows_plan(call, &job);

  launch kernel;
  rows_launch_begin(&kernel, call, output ? "rows/softmax_backward" : "rows/softmax", &job, &plan);
  define_number(&kernel, "LOGARITHM", form == LOGARITHM);
  if (form == SAFE)
    define_number(&kernel, "SAFE", 1);
  return launch_run(&kernel, rows_groups(&plan));
}

static clops_status forward(op_call *call, enum softmax_form form, const clops_tensor *self,
                            int64_t dim, bool half_to_float, clops_tensor *out) {
  REQUIRE(!half_to_float || self->dtype == CLOPS_F16, "half_to_float needs f16, but self is %s",
          clops_dtype_name(self->dtype));
  return run(call, form, self, NULL, dim, half_to_float ? CLOPS_F32 : self->dtype, out);
}

static clops_status backward(op_call *call, enum softmax_form form, const clops_tensor *grad_output,
                             const clops_tensor *output, int64_t dim, clops_dtype input_dtype,
                             clops_tensor *grad_input) {
  TRY(check_shape("output", output, shape_of(grad_output)));
  TRY(check_dtype("output", output, grad_output->dtype));
  REQUIRE(input_dtype == output->dtype || (input_dtype == CLOPS_F16 && output->dtype == CLOPS_F32),
          "input_dtype is %s, which cannot have given an output of %s",
          clops_dtype_name(input_dtype), clops_dtype_name(output->dtype));
  return run(call, form, grad_output, output, dim, input_dtype, grad_input);
}

OPERATOR(softmax, "aten._softmax.default", FLOATS, (TENSOR, self), (INT, dim),
         (BOOL, half_to_float), (RESULT, out)) {
  return forward(call, SHARES, self, dim, half_to_float, out);
}

OPERATOR(safe_softmax, "aten._safe_softmax.default", REALS, (TENSOR, self), (INT, dim),
         (DTYPE_OR_NONE, dtype, NONE), (RESULT, out)) {
  clops_tensor input = *self;
  dtype = dtype ? dtype : self->dtype;
  REQUIRE(dtype_in(dtype, FLOATS), "a softmax needs a floating-point dtype, not %s",
          clops_dtype_name(dtype));
  int along = 0;
  TRY(wrap_dimension("dim", dim, self->rank, &along));
  TRY(call_result(call, out, layout_contiguous(dtype, shape_of(self))));
  if (self->dtype != CLOPS_F16 || dtype != CLOPS_F32) /* The kernel makes that cast itself. */
    TRY(input_as(call, self, dtype, &input));
  return run(call, SAFE, &input, NULL, dim, dtype, out);
}

OPERATOR(log_softmax, "aten._log_softmax.default", FLOATS, (TENSOR, self), (INT, dim),
         (BOOL, half_to_float), (RESULT, out)) {
  return forward(call, LOGARITHM, self, dim, half_to_float, out);
}

OPERATOR(softmax_backward_data, "aten._softmax_backward_data.default", FLOATS,
         (TENSOR, grad_output), (TENSOR, output), (INT, dim), (DTYPE, input_dtype),
         (RESULT, grad_input)) {
  return backward(call, SHARES, grad_output, output, dim, input_dtype, grad_input);
}

OPERATOR(log_softmax_backward_data, "aten._log_softmax_backward_data.default", FLOATS,
         (TENSOR, grad_output), (TENSOR, output), (INT, dim), (DTYPE, input_dtype),
         (RESULT, grad_input)) {
  return backward(call, LOGARITHM, grad_output, output, dim, input_dtype, grad_input);
}

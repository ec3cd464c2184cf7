/* The negative log-likelihood loss. */
#include "dispatch/operator.h"
#include "engines/loss/loss.h"

/* ATen's numbers for the reduction. */
enum { EACH_SAMPLE, MEAN, SUM };

static clops_status check_likelihood(const clops_tensor *self, const clops_tensor *target,
                                     const clops_tensor *weight, int64_t reduction) {
  REQUIRE(self->rank == 1 || self->rank == 2,
          "self has the shape %s, but must be a vector or a matrix", SHAPE_TEXT(self));
  REQUIRE(target->dtype == CLOPS_I64 || target->dtype == CLOPS_U8,
          "target is %s, but must be i64 or u8", clops_dtype_name(target->dtype));
  if (self->rank == 2)
    TRY(check_shape("target", target, CLOPS_INTS(self->shape[0])));
  else if (target->rank > 0)
    TRY(check_shape("target", target, CLOPS_INTS(1)));
  REQUIRE(reduction >= EACH_SAMPLE && reduction <= SUM,
          "reduction is %" PRId64 ", but must be 0 (none), 1 (mean) or 2 (sum)", reduction);
  if (!weight)
    return CLOPS_OK;
  TRY(check_dtype("weight", weight, self->dtype));
  return check_shape("weight", weight, CLOPS_INTS(self->shape[self->rank - 1]));
}

static clops_ints loss_shape(const clops_tensor *self, int64_t reduction) {
  return (clops_ints){self->shape, reduction == EACH_SAMPLE && self->rank == 2};
}

OPERATOR(nll_loss_forward, "aten.nll_loss_forward.default", FLOATS, (TENSOR, self),
         (INDICES, target), (TENSOR_OR_NONE, weight), (INT, reduction), (INT, ignore_index),
         (RESULT, output), (RESULT, total_weight)) {
  TRY(check_likelihood(self, target, weight, reduction));
  TRY(call_result(call, output, layout_contiguous(self->dtype, loss_shape(self, reduction))));
  TRY(call_result(call, total_weight, layout_contiguous(self->dtype, CLOPS_NO_INTS)));
  likelihood job = {target, weight, ignore_index, reduction == MEAN};
  return likelihood_forward(call, &job, self, output, total_weight);
}

OPERATOR(nll_loss_backward, "aten.nll_loss_backward.default", FLOATS, (TENSOR, grad_output),
         (TENSOR, self), (INDICES, target), (TENSOR_OR_NONE, weight), (INT, reduction),
         (INT, ignore_index), (TENSOR, total_weight), (RESULT, out)) {
  TRY(check_likelihood(self, target, weight, reduction));
  TRY(check_dtype("self", self, grad_output->dtype));
  TRY(check_dtype("total_weight", total_weight, self->dtype));
  REQUIRE(element_count(total_weight) == 1, "total_weight has the shape %s, not one element",
          SHAPE_TEXT(total_weight));
  clops_ints expected = loss_shape(self, reduction);
  if (expected.count == 0 && grad_output->rank > 0)
    TRY(check_shape("grad_output", grad_output, CLOPS_INTS(1)));
  else
    TRY(check_shape("grad_output", grad_output, expected));
  TRY(call_result(call, out, layout_contiguous(self->dtype, shape_of(self))));
  likelihood job = {target, weight, ignore_index, reduction == MEAN};
  return likelihood_backward(call, &job, grad_output, total_weight, out);
}

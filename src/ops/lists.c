/* Operators on lists of tensors: unfused optimisers, gradient clipping and loss scaling. */
#include "engines/lists/lists.h"
#include "ops/list_checks.h"
#include "ops/reductions/reduction.h"

static clops_status check_scalars(clops_floats scalars, clops_tensors self) {
  REQUIRE(scalars.count == self.count, "scalars has %zu numbers, but self has %zu tensors",
          scalars.count, self.count);
  return CLOPS_OK;
}

/* These two make `self` the job's `a`. */
static clops_status update(op_call *call, clops_tensors self, list_job *job) {
  TRY(check_has_entries(self));
  job->count = self.count;
  job->outputs[0] = job->lists[0] = self.data;
  TRY(call_check_written_lists(call, job->outputs, 1));
  return lists_map(call, job);
}

static clops_status create(op_call *call, clops_tensors self, list_job *job, clops_results *out) {
  TRY(check_has_entries(self));
  clops_tensor *slots = NULL;
  TRY(call_result_list(out, self.count, &slots));
  for (size_t i = 0; i < self.count; i++)
    TRY(call_result(call, &slots[i], layout_like(self.data[i].dtype, &self.data[i])));
  job->count = self.count;
  job->lists[0] = self.data;
  job->outputs[0] = slots;
  return lists_map(call, job);
}

OPERATOR(foreach_add, "aten._foreach_add.List", FLOATS, (TENSORS, self), (TENSORS, other),
         (SCALAR, alpha, INT(1)), (RESULTS, out)) {
  TRY(check_entries("other", other, self));
  list_job job = {.each = {.expression = "a + b * c", .inputs[2] = alpha}, .lists[1] = other.data};
  return create(call, self, &job, out);
}

static clops_status add_list(op_call *call, clops_tensors self, clops_tensors other,
                             clops_scalar alpha) {
  TRY(check_entries("other", other, self));
  list_job job = {.each = {.expression = "a + b * c", .inputs[2] = alpha}, .lists[1] = other.data};
  return update(call, self, &job);
}

static clops_status add_number(op_call *call, clops_tensors self, clops_scalar number) {
  return update(call, self, &(list_job){.each = {.expression = "a + b", .inputs[1] = number}});
}

OPERATOR(foreach_add_, "aten._foreach_add_.List", FLOATS, (UPDATED_LIST, self), (TENSORS, other),
         (SCALAR, alpha, INT(1))) {
  return add_list(call, self, other, alpha);
}

OPERATOR(foreach_add_scalar_, "aten._foreach_add_.Scalar", FLOATS, (UPDATED_LIST, self),
         (SCALAR, scalar)) {
  return add_number(call, self, scalar);
}

/* Subtraction shares the programs of addition. */
static clops_value negated(clops_scalar number) {
  return clops_float(-scalar_real(number));
}

OPERATOR(foreach_sub_, "aten._foreach_sub_.List", FLOATS, (UPDATED_LIST, self), (TENSORS, other),
         (SCALAR, alpha, INT(1))) {
  return add_list(call, self, other, negated(alpha));
}

OPERATOR(foreach_sub_scalar_, "aten._foreach_sub_.Scalar", FLOATS, (UPDATED_LIST, self),
         (SCALAR, scalar)) {
  return add_number(call, self, negated(scalar));
}

OPERATOR(foreach_mul_scalar_, "aten._foreach_mul_.Scalar", FLOATS, (UPDATED_LIST, self),
         (SCALAR, scalar)) {
  return update(call, self, &(list_job){.each = {.expression = "a * b", .inputs[1] = scalar}});
}

OPERATOR(foreach_mul_tensor_, "aten._foreach_mul_.Tensor", FLOATS, (UPDATED_LIST, self),
         (OPERAND, other)) {
  if (other.kind == CLOPS_KIND_TENSOR) {
    TRY(check_shape("other", other.as.tensor, CLOPS_NO_INTS));
    REQUIRE(dtype_in(other.as.tensor->dtype, REALS), "other is complex, but must be real");
  }
  return update(call, self, &(list_job){.each = {.expression = "a * b", .inputs[1] = other}});
}

OPERATOR(foreach_div_scalars_, "aten._foreach_div_.ScalarList", FLOATS, (UPDATED_LIST, self),
         (FLOATS, scalars)) {
  TRY(check_scalars(scalars, self));
  list_job job = {.each.expression = "QUOTIENT(a, b)", .numbers = scalars.data};
  return update(call, self, &job);
}

OPERATOR(foreach_lerp_scalar_, "aten._foreach_lerp_.Scalar", FLOATS, (UPDATED_LIST, self),
         (TENSORS, tensors1), (SCALAR, weight)) {
  TRY(check_entries("tensors1", tensors1, self));
  list_job job = {.each = {.expression = "interpolated(a, b, c)", .inputs[2] = weight},
                  .lists[1] = tensors1.data};
  return update(call, self, &job);
}

OPERATOR(foreach_addcmul_, "aten._foreach_addcmul_.Scalar", FLOATS, (UPDATED_LIST, self),
         (TENSORS, tensor1), (TENSORS, tensor2), (SCALAR, value, INT(1))) {
  TRY(check_entries("tensor1", tensor1, self));
  TRY(check_entries("tensor2", tensor2, self));
  list_job job = {.each = {.expression = "a + b * c * d", .inputs[3] = value},
                  .lists = {NULL, tensor1.data, tensor2.data}};
  return update(call, self, &job);
}

OPERATOR(foreach_addcdiv_scalars_, "aten._foreach_addcdiv_.ScalarList", FLOATS,
         (UPDATED_LIST, self), (TENSORS, tensor1), (TENSORS, tensor2), (FLOATS, scalars)) {
  TRY(check_entries("tensor1", tensor1, self));
  TRY(check_entries("tensor2", tensor2, self));
  TRY(check_scalars(scalars, self));
  list_job job = {.each.expression = "a + QUOTIENT(b, c) * d",
                  .lists = {NULL, tensor1.data, tensor2.data},
                  .numbers = scalars.data};
  return update(call, self, &job);
}

OPERATOR(foreach_sqrt, "aten._foreach_sqrt.default", FLOATS, (TENSORS, self), (RESULTS, out)) {
  return create(call, self, &(list_job){.each.expression = "SQUARE_ROOT(a)"}, out);
}

OPERATOR(foreach_norm, "aten._foreach_norm.Scalar", FLOATS, (TENSORS, self), (SCALAR, ord, INT(2)),
         (DTYPE_OR_NONE, dtype, NONE), (RESULTS, out)) {
  TRY(check_has_entries(self));
  clops_tensor *slots = NULL;
  TRY(call_result_list(out, self.count, &slots));
  reduce_job job;
  for (size_t i = 0; i < self.count; i++) {
    TRY(describe_norm(&self.data[i], scalar_real(ord), CLOPS_NO_INTS, dtype, &job));
    TRY(settle_reduced(call, &job, false, job.term.dtype, &slots[i]));
  }
  if (scalar_real(ord) == 2 && !dtype)
    return lists_norms(call, self, slots);
  int mark = call_mark(call);
  for (size_t i = 0; i < self.count; i++) {
    TRY(describe_norm(&self.data[i], scalar_real(ord), CLOPS_NO_INTS, dtype, &job));
    job.outputs[0] = &slots[i];
    TRY(reduce_run(call, &job));
    call_release_since(call, mark);
  }
  return CLOPS_OK;
}

OPERATOR(amp_unscale_, "aten._amp_foreach_non_finite_check_and_unscale_.default", FLOATS,
         (UPDATED_LIST, self), (UPDATED, found_inf), (TENSOR, inv_scale)) {
  clops_tensor flag, factor;
  TRY(lone_element("found_inf", found_inf, CLOPS_F32, &flag));
  TRY(lone_element("inv_scale", inv_scale, CLOPS_F32, &factor));
  TRY(call_check_written(call, found_inf, false));
  if (self.count == 0)
    return CLOPS_OK;
  list_job job = {.each = {.expression = "a * b", .inputs[1] = clops_tensor_value(&factor)},
                  .non_finite = &flag};
  return update(call, self, &job);
}

OPERATOR(amp_update_scale_, "aten._amp_update_scale_.default", 1 << CLOPS_F32, (SELF, self),
         (UPDATED, growth_tracker), (TENSOR, found_inf), (FLOAT, scale_growth_factor),
         (FLOAT, scale_backoff_factor), (INT, growth_interval)) {
  clops_tensor scale, steps, found;
  TRY(lone_element("self", self, CLOPS_F32, &scale));
  TRY(lone_element("growth_tracker", growth_tracker, CLOPS_I32, &steps));
  TRY(lone_element("found_inf", found_inf, CLOPS_F32, &found));
  TRY(call_check_written(call, self, false));
  TRY(call_check_written(call, growth_tracker, false));
  map job = {.statements = "long steps = (long)a + 1;",
             .expressions = {"b != 0 ? d * f : steps == c && isfinite(d * e) ? d * e : d",
                             "b != 0 || steps == c ? 0 : steps"},
             .dtype = CLOPS_F32,
             .inputs = {clops_tensor_value(&steps), clops_tensor_value(&found),
                        clops_int(growth_interval), clops_tensor_value(&scale),
                        clops_float(scale_growth_factor), clops_float(scale_backoff_factor)},
             .unconverted = INPUT_A | INPUT_C};
  return map_run_many(call, &job, (const clops_tensor *[]){&scale, &steps}, 2);
}

/* Matrix products. */
#include "dispatch/operator.h"
#include "engines/gemm/gemm.h"

static clops_tensor as_batch(const clops_tensor *tensor) {
  if (tensor->rank == 3)
    return *tensor;
  return view_broadcast(tensor, CLOPS_INTS(1, tensor->shape[0], tensor->shape[1]));
}

/* `job` brings alpha and beta. `bias` may be NULL. */
static clops_status multiply(op_call *call, int rank, const clops_tensor *a, const clops_tensor *b,
                             const clops_tensor *bias, gemm job, clops_tensor *out) {
  REQUIRE(a->rank == rank && b->rank == rank, "the factors %s and %s must have %d dimensions",
          SHAPE_TEXT(a), SHAPE_TEXT(b), rank);
  REQUIRE(a->shape[rank - 1] == b->shape[rank - 2] && (rank == 2 || a->shape[0] == b->shape[0]),
          "the shapes %s and %s cannot be multiplied", SHAPE_TEXT(a), SHAPE_TEXT(b));
  TRY(check_dtype("the second factor", b, a->dtype));
  clops_tensor result = *a;
  result.shape[rank - 1] = b->shape[rank - 1];
  result = layout_contiguous(a->dtype, shape_of(&result));
  if (bias) {
    TRY(check_dtype("the first factor", a, bias->dtype));
    TRY(clops_view_expand(bias, shape_of(&result), &job.bias));
    job.bias = as_batch(&job.bias);
  }
  TRY(call_result(call, out, result));
  job.a = as_batch(a);
  job.b = as_batch(b);
  job.out = as_batch(out);
  return gemm_run(call, job);
}

OPERATOR(mm, "aten.mm.default", FLOATS, (TENSOR, self), (TENSOR, mat2), (RESULT, out)) {
  return multiply(call, 2, self, mat2, NULL, (gemm){.alpha = 1}, out);
}

OPERATOR(bmm, "aten.bmm.default", FLOATS, (TENSOR, self), (TENSOR, mat2), (RESULT, out)) {
  return multiply(call, 3, self, mat2, NULL, (gemm){.alpha = 1}, out);
}

OPERATOR(addmm, "aten.addmm.default", FLOATS, (TENSOR, self), (TENSOR, mat1), (TENSOR, mat2),
         (SCALAR, beta, INT(1)), (SCALAR, alpha, INT(1)), (RESULT, out)) {
  gemm job = {.alpha = scalar_real(alpha), .beta = scalar_real(beta)};
  return multiply(call, 2, mat1, mat2, self, job, out);
}

OPERATOR(baddbmm, "aten.baddbmm.default", FLOATS, (TENSOR, self), (TENSOR, batch1),
         (TENSOR, batch2), (SCALAR, beta, INT(1)), (SCALAR, alpha, INT(1)), (RESULT, out)) {
  gemm job = {.alpha = scalar_real(alpha), .beta = scalar_real(beta)};
  return multiply(call, 3, batch1, batch2, self, job, out);
}

static clops_tensor as_column(const clops_tensor *vector) {
  clops_tensor row = view_broadcast(vector, CLOPS_INTS(1, 1, vector->shape[0]));
  return view_in_order(&row, (const int[]){1, 2, 0});
}

OPERATOR(addmv, "aten.addmv.default", FLOATS, (TENSOR, self), (TENSOR, mat), (TENSOR, vec),
         (SCALAR, beta, INT(1)), (SCALAR, alpha, INT(1)), (RESULT, out)) {
  REQUIRE(mat->rank == 2 && vec->rank == 1 && mat->shape[1] == vec->shape[0],
          "the shapes %s and %s are no matrix and vector that can be multiplied", SHAPE_TEXT(mat),
          SHAPE_TEXT(vec));
  TRY(check_dtype("mat", mat, self->dtype));
  TRY(check_dtype("vec", vec, self->dtype));
  clops_tensor bias, result = layout_contiguous(self->dtype, CLOPS_INTS(mat->shape[0]));
  TRY(clops_view_expand(self, shape_of(&result), &bias));
  TRY(call_result(call, out, result));
  return gemm_run(call, (gemm){.a = as_batch(mat),
                               .b = as_column(vec),
                               .out = as_column(out),
                               .bias = as_column(&bias),
                               .alpha = scalar_real(alpha),
                               .beta = scalar_real(beta)});
}

/* References of mm, bmm and addmm. */
#include "reference/reference.h"

typedef struct product {
  const host_tensor *a, *b, *bias;
  int64_t rows, depth, columns;
  double alpha, beta;
} product;

static bool plan_product(reference_call *call) {
  product *it = reference_state(call, sizeof *it);
  bool adds = has_argument(call, "beta");
  int rank = *(const int *)reference_variant(call);
  *it = (product){.a = tensor_argument(call, !adds       ? "self"
                                             : rank == 2 ? "mat1"
                                                         : "batch1"),
                  .b = tensor_argument(call, adds && rank == 3 ? "batch2" : "mat2"),
                  .bias = adds ? tensor_argument(call, "self") : NULL,
                  .alpha = adds ? real_argument(call, "alpha") : 1,
                  .beta = real_argument(call, "beta")};
  const extents *a = &it->a->shape, *b = &it->b->shape;
  if (a->rank != rank || b->rank != rank || a->size[rank - 1] != b->size[rank - 2] ||
      (rank == 3 && a->size[0] != b->size[0]))
    return refuse_call(call, "the shapes cannot be multiplied");
  clops_dtype dtype = it->a->dtype;
  if (dtype < CLOPS_F16 || it->b->dtype != dtype || (adds && it->bias->dtype != dtype))
    return refuse_call(call, "the tensors must have one float dtype");
  it->rows = a->size[rank - 2];
  it->depth = a->size[rank - 1];
  it->columns = b->size[rank - 1];
  extents shape = *a;
  shape.size[rank - 1] = it->columns;
  extents widened = shape;
  if (adds && !(extents_broadcast(&widened, &it->bias->shape) && extents_equal(&widened, &shape)))
    return refuse_call(call, "self does not broadcast to the product");
  declare_result(call, dtype, shape);
  declare_flop(call, 2 * (double)extents_count(&shape) * (double)it->depth);
  return split_by_element(call, 0, 2 * it->depth + 1);
}

static void product_element(reference_call *call, int64_t position) {
  const product *it = reference_state(call, sizeof *it);
  int64_t column = position % it->columns, line = position / it->columns, batch = line / it->rows;
  sum_of_terms sum = {0};
  for (int64_t k = 0; k < it->depth && it->alpha != 0; k++)
    add_term(&sum, it->alpha * real_at(it->a, line * it->depth + k) *
                       real_at(it->b, (batch * it->depth + k) * it->columns + column));
  if (it->beta != 0) {
    int64_t at = extents_narrow_position(&it->bias->shape, result_extents(call, 0), position);
    add_term(&sum, it->beta * real_at(it->bias, at));
  }
  expect_sum(call, 0, position, sum);
}

static const int matrix_rank = 2, batch_rank = 3;

REFERENCE(mm, "aten.mm.default", .plan = plan_product, .unit = product_element,
          .variant = &matrix_rank)
REFERENCE(bmm, "aten.bmm.default", .plan = plan_product, .unit = product_element,
          .variant = &batch_rank)
REFERENCE(addmm, "aten.addmm.default", .plan = plan_product, .unit = product_element,
          .variant = &matrix_rank)
REFERENCE(baddbmm, "aten.baddbmm.default", .plan = plan_product, .unit = product_element,
          .variant = &batch_rank)

static bool plan_addmv(reference_call *call) {
  product *it = reference_state(call, sizeof *it);
  *it = (product){.a = tensor_argument(call, "mat"),
                  .b = tensor_argument(call, "vec"),
                  .bias = tensor_argument(call, "self"),
                  .columns = 1,
                  .alpha = real_argument(call, "alpha"),
                  .beta = real_argument(call, "beta")};
  it->rows = it->a->shape.size[0];
  it->depth = it->b->count;
  if (!extents_equal(&it->a->shape, &EXTENTS(it->rows, it->depth)) || it->b->shape.rank != 1 ||
      it->bias->shape.rank > 1 || (it->bias->count != 1 && it->bias->count != it->rows))
    return refuse_call(call, "the shapes do not suit a matrix times a vector");
  if (!holds_floats(it->a->dtype) || it->b->dtype != it->a->dtype ||
      it->bias->dtype != it->a->dtype)
    return refuse_call(call, "the tensors must have one float dtype");
  return split_by_element(call, declare_result(call, it->a->dtype, EXTENTS(it->rows)),
                          2 * it->depth + 1);
}

REFERENCE(addmv, "aten.addmv.default", .plan = plan_addmv, .unit = product_element)

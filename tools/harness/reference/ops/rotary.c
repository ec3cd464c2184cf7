/* The reference of rotary position embedding. */
#include "reference/indexing.h"

typedef struct rotary {
  const host_tensor *x, *cosines, *sines, *positions;
  int64_t tokens, head_size, pairs;
} rotary;

static bool caches_fit(const rotary *r) {
  int64_t batch = r->x->shape.size[0];
  const extents *shape = &r->cosines->shape;
  if (!extents_equal(shape, &r->sines->shape))
    return false;
  if (!r->positions)
    return extents_equal(shape, &EXTENTS(batch, r->tokens, r->pairs));
  return (r->positions->dtype == CLOPS_I64 || r->positions->dtype == CLOPS_I32) &&
         extents_equal(&r->positions->shape, &EXTENTS(batch, r->tokens)) && shape->rank == 2 &&
         shape->size[1] == r->pairs;
}

static bool plan_rotary(reference_call *call) {
  rotary *r = reference_state(call, sizeof *r);
  *r = (rotary){.x = tensor_argument(call, "x"),
                .cosines = tensor_argument(call, "cos_cache"),
                .sines = tensor_argument(call, "sin_cache"),
                .positions = tensor_argument(call, "position_ids")};
  const extents *shape = &r->x->shape;
  if (!holds_floats(r->x->dtype) || shape->rank < 3 || shape->rank > 4)
    return refuse_call(call, "x must hold floats in 3 or 4 dimensions");
  int64_t side_by_side = shape->rank == 3 ? integer_argument(call, "num_heads") : 1;
  if (side_by_side <= 0 || shape->size[shape->rank - 1] % side_by_side != 0)
    return refuse_call(call, "num_heads must divide the last size");
  r->tokens = shape->size[shape->rank - 2];
  r->head_size = shape->size[shape->rank - 1] / side_by_side;
  int64_t turned = integer_argument(call, "rotary_embedding_dim");
  turned = turned == 0 ? r->head_size : turned;
  r->pairs = turned / 2;
  if (turned < 0 || turned > r->head_size || turned % 2 != 0)
    return refuse_call(call, "the turned elements must be pairs within a head");
  if (!caches_fit(r))
    return refuse_call(call, "the caches must have an angle for each pair of each token");
  draw_between(tensor_argument(call, "position_ids"), 0, (double)r->cosines->shape.size[0]);
  declare_result(call,
                 promoted_dtype(r->x->dtype, promoted_dtype(r->cosines->dtype, r->sines->dtype)),
                 *shape);
  return split_by_element(call, 0, 5);
}

static void rotate(reference_call *call, int64_t element) {
  const rotary *r = reference_state(call, sizeof *r);
  int64_t index[CLOPS_MAX_RANK], column = element % r->head_size;
  extents_index(&r->x->shape, element, index);
  if (column >= 2 * r->pairs) {
    expect_exact(call, 0, element, number_at(r->x, element));
    return;
  }
  int64_t row = index[0] * r->tokens + index[r->x->shape.rank - 2];
  if (r->positions) {
    row = integer_at(r->positions, row);
    row += row < 0 ? r->cosines->shape.size[0] : 0;
    if (!check_index(call, row, r->cosines->shape.size[0]))
      return;
  }
  bool interleaved = flag_argument(call, "interleaved");
  bool is_second = interleaved ? column % 2 == 1 : column >= r->pairs;
  int64_t angle = row * r->pairs + (interleaved ? column / 2 : column % r->pairs);
  int64_t apart = interleaved ? 1 : r->pairs;
  double partner = is_second ? real_at(r->x, element - apart) : -real_at(r->x, element + apart);
  sum_of_terms sum = {0};
  add_term(&sum, real_at(r->x, element) * real_at(r->cosines, angle));
  add_term(&sum, partner * real_at(r->sines, angle));
  expect_sum(call, 0, element, sum);
}

REFERENCE(rotary_embedding, "onnx.RotaryEmbedding.opset23", .plan = plan_rotary, .unit = rotate)

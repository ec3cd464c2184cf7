/* References of products with quantised weights, and of quantising. */
#include "reference/reference.h"

#include <float.h>

static bool holds_activations(const host_tensor *matrix) {
  return matrix->shape.rank == 2 && holds_floats(matrix->dtype) && matrix->dtype != CLOPS_F64;
}

static bool is_like(const host_tensor *tensor, clops_dtype dtype, extents shape) {
  return tensor->dtype == dtype && extents_equal(&tensor->shape, &shape);
}

static bool divides_into_groups(int64_t depth, int64_t group) {
  return (group == 32 || group == 64 || group == 128 || group == 256) && depth > 0 &&
         depth % group == 0;
}

typedef struct product {
  const host_tensor *a, *values, *scales;
  int64_t columns, depth, group;
} product;

/* Under ATen's name for it, or else under the library's. */
static host_tensor *either(const reference_call *call, const char *aten_name, const char *name) {
  return tensor_argument(call, has_argument(call, "self") ? aten_name : name);
}

static bool split_product(reference_call *call, const product *it) {
  int64_t rows = it->a->shape.size[0];
  const host_tensor *bias = tensor_argument(call, "bias");
  extents shape = EXTENTS(rows, it->columns), widened = shape;
  if (bias && !(bias->dtype == it->a->dtype && extents_broadcast(&widened, &bias->shape) &&
                extents_equal(&widened, &shape)))
    return refuse_call(call, "bias does not broadcast to the product, or has another dtype");
  declare_flop(call, 2 * (double)rows * (double)it->columns * (double)it->depth);
  return split_by_element(call, declare_result(call, it->a->dtype, shape), 4 * it->depth + 1);
}

static bool plan_int8_product(reference_call *call) {
  product *it = reference_state(call, sizeof *it);
  host_tensor *values = either(call, "mat2", "values");
  *it = (product){either(call, "self", "input"), values, tensor_argument(call, "scales"),
                  .columns = values->shape.size[0]};
  it->depth = it->a->shape.size[1];
  if (!holds_activations(it->a) || !is_like(values, CLOPS_I8, EXTENTS(it->columns, it->depth)) ||
      !is_like(it->scales, it->a->dtype, EXTENTS(it->columns)))
    return refuse_call(call, "the tensors are not [m, k], i8 [n, k] and [n]");
  draw_between(values, -128, 128);
  draw_between(tensor_argument(call, "scales"), -1.0 / 64, 1.0 / 32);
  return split_product(call, it);
}

static bool plan_int4_product(reference_call *call) {
  product *it = reference_state(call, sizeof *it);
  host_tensor *values = either(call, "mat2", "packed");
  *it = (product){
      either(call, "self", "input"), values, either(call, "qScaleAndZeros", "scales_and_zeros"),
      .group = integer_argument(call, has_argument(call, "self") ? "qGroupSize" : "group_size")};
  it->depth = it->a->shape.size[1];
  int64_t words = values->shape.rank == 4 ? values->shape.size[3] : 0;
  if (!holds_activations(it->a) || !divides_into_groups(it->depth, it->group) ||
      (words != 1 && words != 2 && words != 4) || it->depth % (32 * words) != 0 ||
      !is_like(values, CLOPS_I32,
               EXTENTS(values->shape.size[0], it->depth / (32 * words), 32, words)))
    return refuse_call(call, "mat2 is not packed for self, or the groups do not suit");
  it->columns = 8 * values->shape.size[0];
  if (!is_like(it->scales, it->a->dtype, EXTENTS(it->depth / it->group, it->columns, 2)))
    return refuse_call(call, "qScaleAndZeros is not [groups, n, 2]");
  draw_between(values, INT32_MIN, INT32_MAX);
  return split_product(call, it);
}

/* The depth that each nibble of a word holds, past the first that its lane holds. */
static const int depth_of_nibble[8] = {0, 8, 16, 24, 1, 9, 17, 25};

/* A lane of NVIDIA's m16n8k16 fragment holds two adjacent depths in every 8 of one column. */
static int64_t level_at(const host_tensor *packed, int64_t column, int64_t depth) {
  int64_t words = packed->shape.size[3], lane = column % 8 * 4 + depth % 8 / 2, nibble = 0;
  while (depth_of_nibble[nibble] != depth % 32 - lane % 4 * 2)
    nibble++;
  double word = REAL_AT(packed, column / 8, depth / 32 / words, lane, depth / 32 % words);
  return (uint32_t)(int32_t)word >> 4 * nibble & 15;
}

static sum_of_terms weight_at(const product *it, int64_t column, int64_t depth) {
  sum_of_terms weight = {0};
  if (!it->group) {
    add_term(&weight, REAL_AT(it->values, column, depth) * real_at(it->scales, column));
    return weight;
  }
  double level = (double)level_at(it->values, column, depth);
  add_term(&weight, (level - 8) * REAL_AT(it->scales, depth / it->group, column, 0));
  add_term(&weight, REAL_AT(it->scales, depth / it->group, column, 1));
  return weight;
}

/* Either all weights are rounded to the dtype, as for matrix units, or none. Both sums are right.
 */
static void product_element(reference_call *call, int64_t position) {
  const product *it = reference_state(call, sizeof *it);
  sum_of_terms sum = {.length = it->depth};
  double shift = 0;
  for (int64_t depth = 0; depth < it->depth; depth++) {
    double factor = REAL_AT(it->a, position / it->columns, depth);
    sum_of_terms weight = weight_at(it, position % it->columns, depth);
    sum.value += factor * weight.value;
    sum.magnitude += fabs(factor) * weight.magnitude;
    shift += factor * (rounded_to(it->a->dtype, (float)weight.value) - weight.value);
  }
  const host_tensor *bias = tensor_argument(call, "bias");
  if (bias)
    add_term(&sum, real_at(bias, extents_narrow_position(&bias->shape, result_extents(call, 0),
                                                         position)));
  if (isfinite(shift))
    sum.magnitude += fabs(shift) / (16 * FLT_EPSILON);
  expect_sum(call, 0, position, sum);
}

REFERENCE(weight_int8pack_mm, "aten._weight_int8pack_mm.default", .plan = plan_int8_product,
          .unit = product_element)
REFERENCE(weight_int4pack_mm, "aten._weight_int4pack_mm.default", .plan = plan_int4_product,
          .unit = product_element)
REFERENCE(linear_int8, "clops.linear_int8.default", .plan = plan_int8_product,
          .unit = product_element)
REFERENCE(linear_int4, "clops.linear_int4.default", .plan = plan_int4_product,
          .unit = product_element)

static bool plan_int_mm(reference_call *call) {
  host_tensor *a = tensor_argument(call, "self"), *b = tensor_argument(call, "mat2");
  int64_t rows = a->shape.size[0], depth = a->shape.size[1], columns = b->shape.size[1];
  if (!is_like(a, CLOPS_I8, EXTENTS(rows, depth)) || !is_like(b, CLOPS_I8, EXTENTS(depth, columns)))
    return refuse_call(call, "the tensors are not i8 [m, k] and [k, n]");
  draw_between(a, -128, 128);
  draw_between(b, -128, 128);
  declare_flop(call, 2 * (double)rows * (double)columns * (double)depth);
  return split_by_element(call, declare_result(call, CLOPS_I32, EXTENTS(rows, columns)),
                          2 * depth + 1);
}

static void int_mm_element(reference_call *call, int64_t position) {
  const host_tensor *a = tensor_argument(call, "self"), *b = tensor_argument(call, "mat2");
  int64_t depth = a->shape.size[1], columns = b->shape.size[1], sum = 0;
  for (int64_t at = 0; at < depth; at++)
    sum += integer_at(a, position / columns * depth + at) *
           integer_at(b, at * columns + position % columns);
  expect_integer(call, 0, position, sum);
}

REFERENCE(int_mm, "aten._int_mm.default", .plan = plan_int_mm, .unit = int_mm_element)

static bool plan_packing(reference_call *call) {
  host_tensor *self = tensor_argument(call, "self");
  int64_t tiles = integer_argument(call, "innerKTiles");
  if (self->dtype != CLOPS_U8 || self->shape.rank != 2 ||
      (tiles != 2 && tiles != 4 && tiles != 8) || self->shape.size[1] % (8 * tiles) != 0)
    return refuse_call(call, "self is not u8 [n, k / 2] in whole packs");
  draw_between(self, 0, 256);
  extents shape =
      EXTENTS((self->shape.size[0] + 7) / 8, self->shape.size[1] / (8 * tiles), 32, tiles / 2);
  return split_by_element(call, declare_result(call, CLOPS_I32, shape), 8);
}

static void packed_word(reference_call *call, int64_t position) {
  const host_tensor *self = tensor_argument(call, "self");
  int64_t packs = result_extents(call, 0)->size[1], words = result_extents(call, 0)->size[3];
  int64_t lane = position / words % 32, pack = position / words / 32;
  int64_t column = pack / packs * 8 + lane / 4;
  int64_t first = (pack % packs * words + position % words) * 32 + lane % 4 * 2;
  uint32_t word = 0;
  for (int nibble = 0; nibble < 8 && column < self->shape.size[0]; nibble++) {
    int64_t depth = first + depth_of_nibble[nibble];
    uint32_t byte = (uint32_t)REAL_AT(self, column, depth / 2);
    word |= (depth % 2 ? byte % 16 : byte / 16) << 4 * nibble;
  }
  expect_integer(call, 0, position, (int32_t)word);
}

REFERENCE(convert_weight_to_int4pack, "aten._convert_weight_to_int4pack.default",
          .plan = plan_packing, .unit = packed_word)

/* Quantising is defined by its steps in f32, so that every device makes the same model. */

static bool plan_int8(reference_call *call) {
  const host_tensor *weight = tensor_argument(call, "weight");
  if (!holds_activations(weight) || weight->shape.size[1] == 0)
    return refuse_call(call, "weight is not a matrix with columns");
  declare_result(call, CLOPS_I8, weight->shape);
  int scales = declare_result(call, weight->dtype, EXTENTS(weight->shape.size[0]));
  return split_by_element(call, scales, 2 * weight->shape.size[1]);
}

/* NaN wins. */
static float greater(float a, float b) {
  return a > b || isnan(a) ? a : b;
}

/* NaN gives the lowest. */
static int64_t nearest_level(float steps, float lowest, float highest) {
  return (int64_t)fminf(fmaxf(rintf(steps), lowest), highest);
}

static void row_in_int8(reference_call *call, int64_t row) {
  const host_tensor *weight = tensor_argument(call, "weight");
  int64_t depth = weight->shape.size[1];
  float largest = 0;
  for (int64_t at = 0; at < depth; at++)
    largest = greater(largest, fabsf((float)REAL_AT(weight, row, at)));
  float scale = (float)rounded_to(weight->dtype, greater(largest / 127, FLT_EPSILON));
  expect_exact(call, 1, row, real_number(scale));
  FOR_SAMPLED(at, call, depth) {
    float steps = (float)REAL_AT(weight, row, at) / scale;
    expect_integer(call, 0, row * depth + at, nearest_level(steps, -127, 127));
  }
}

REFERENCE(quantize_int8, "clops.quantize_int8.default", .plan = plan_int8, .unit = row_in_int8)

static bool plan_int4(reference_call *call) {
  const host_tensor *weight = tensor_argument(call, "weight");
  int64_t group = integer_argument(call, "group_size");
  if (!holds_activations(weight) || !divides_into_groups(weight->shape.size[1], group))
    return refuse_call(call, "weight is not a matrix whose rows divide into such groups");
  int64_t rows = weight->shape.size[0], depth = weight->shape.size[1];
  declare_result(call, CLOPS_U8, EXTENTS(rows, depth / 2));
  declare_result(call, weight->dtype, EXTENTS(depth / group, rows, 2));
  return split_into(call, EXTENTS(depth / group, rows), 2 * group);
}

static void group_in_int4(reference_call *call, int64_t unit) {
  const host_tensor *weight = tensor_argument(call, "weight");
  int64_t group = integer_argument(call, "group_size"), rows = weight->shape.size[0];
  int64_t first = unit % rows * weight->shape.size[1] + unit / rows * group;
  float least = INFINITY, greatest = -INFINITY;
  for (int64_t at = first; at < first + group; at++) {
    least = -greater(-least, -(float)real_at(weight, at));
    greatest = greater(greatest, (float)real_at(weight, at));
  }
  float spacing = greater(greatest - least, 1e-6F) / 15;
  float scale = (float)rounded_to(weight->dtype, spacing);
  float zero = (float)rounded_to(weight->dtype, least + 8 * spacing);
  expect_exact(call, 1, 2 * unit, real_number(scale));
  expect_exact(call, 1, 2 * unit + 1, real_number(zero));
  for (int64_t at = first; at < first + group; at += 2) {
    int64_t high = nearest_level(((float)real_at(weight, at) - zero) / scale, -8, 7) + 8;
    int64_t low = nearest_level(((float)real_at(weight, at + 1) - zero) / scale, -8, 7) + 8;
    expect_integer(call, 0, at / 2, 16 * high + low);
  }
}

REFERENCE(quantize_int4, "clops.quantize_int4.default", .plan = plan_int4, .unit = group_in_int4)

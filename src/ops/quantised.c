/* Products with weights in int8 or int4, and making such weights. */
#include "dispatch/operator.h"
#include "engines/gemm/gemm.h"
#include "engines/map/copy.h"
#include "engines/reduce/reduce.h"

#define ACTIVATIONS (HALVES | 1 << CLOPS_F32)

static clops_status check_matrix(const char *name, const clops_tensor *tensor) {
  REQUIRE(tensor->rank == 2, "%s has the shape %s, but must be a matrix", name, SHAPE_TEXT(tensor));
  return CLOPS_OK;
}

static clops_status check_group(int64_t group, int64_t depth) {
  REQUIRE(group == 32 || group == 64 || group == 128 || group == 256,
          "the group size is %lld, but must be 32, 64, 128 or 256", (long long)group);
  REQUIRE(depth > 0 && depth % group == 0, "rows of %lld do not divide into groups of %lld",
          (long long)depth, (long long)group);
  return CLOPS_OK;
}

/* `names` are those of the first three tensors. `bias` may be NULL. */
typedef struct product {
  const char *names[3];
  const clops_tensor *input, *values, *scales, *bias;
} product;

static clops_status multiply(op_call *call, const product *given, quantised weights,
                             clops_tensor *out) {
  clops_dtype dtype = given->input->dtype;
  clops_ints shape = CLOPS_INTS(given->input->shape[0], weights.columns);
  clops_tensor bias;
  if (given->bias) {
    TRY(check_dtype("bias", given->bias, dtype));
    TRY(clops_view_expand(given->bias, shape, &bias));
  }
  TRY(call_result(call, out, layout_contiguous(dtype, shape)));
  weights.values = *given->values;
  weights.scales = *given->scales;
  return gemm_run_quantised(call, given->input, weights, given->bias ? &bias : NULL, out);
}

static clops_status multiply_int8(op_call *call, product given, clops_tensor *out) {
  TRY(check_matrix(given.names[0], given.input));
  TRY(check_matrix(given.names[1], given.values));
  int64_t columns = given.values->shape[0], depth = given.input->shape[1];
  TRY(check_if_given(given.names[1], given.values, CLOPS_INTS(columns, depth), CLOPS_I8));
  TRY(check_if_given(given.names[2], given.scales, CLOPS_INTS(columns), given.input->dtype));
  return multiply(call, &given, (quantised){.bits = 8, columns, depth}, out);
}

static clops_status multiply_int4(op_call *call, product given, int64_t group, clops_tensor *out) {
  const clops_tensor *packed = given.values;
  TRY(check_matrix(given.names[0], given.input));
  TRY(check_dtype(given.names[1], packed, CLOPS_I32));
  int64_t depth = given.input->shape[1], words = packed->rank == 4 ? packed->shape[3] : 0;
  REQUIRE((words == 1 || words == 2 || words == 4) && packed->shape[2] == 32 &&
              depth % (32 * words) == 0 && packed->shape[1] == depth / (32 * words),
          "%s has the shape %s, which _convert_weight_to_int4pack does not give rows of %lld",
          given.names[1], SHAPE_TEXT(packed), (long long)depth);
  TRY(check_group(group, depth));
  int64_t columns = 8 * packed->shape[0];
  TRY(check_if_given(given.names[2], given.scales, CLOPS_INTS(depth / group, columns, 2),
                     given.input->dtype));
  return multiply(call, &given, (quantised){.bits = 4, columns, depth, group}, out);
}

OPERATOR(weight_int8pack_mm, "aten._weight_int8pack_mm.default", ACTIVATIONS, (TENSOR, self),
         (TENSOR, mat2), (TENSOR, scales), (RESULT, out)) {
  return multiply_int8(call, (product){{"self", "mat2", "scales"}, self, mat2, scales, NULL}, out);
}

OPERATOR(linear_int8, "clops.linear_int8.default", ACTIVATIONS, (TENSOR, input), (TENSOR, values),
         (TENSOR, scales), (TENSOR_OR_NONE, bias, NONE), (RESULT, out)) {
  product given = {{"input", "values", "scales"}, input, values, scales, bias};
  return multiply_int8(call, given, out);
}

OPERATOR(weight_int4pack_mm, "aten._weight_int4pack_mm.default", ACTIVATIONS, (TENSOR, self),
         (TENSOR, mat2), (INT, qGroupSize), (TENSOR, qScaleAndZeros), (RESULT, out)) {
  product given = {{"self", "mat2", "qScaleAndZeros"}, self, mat2, qScaleAndZeros, NULL};
  return multiply_int4(call, given, qGroupSize, out);
}

OPERATOR(linear_int4, "clops.linear_int4.default", ACTIVATIONS, (TENSOR, input), (TENSOR, packed),
         (INT, group_size), (TENSOR, scales_and_zeros), (TENSOR_OR_NONE, bias, NONE),
         (RESULT, out)) {
  product given = {{"input", "packed", "scales_and_zeros"}, input, packed, scales_and_zeros, bias};
  return multiply_int4(call, given, group_size, out);
}

OPERATOR(int_mm, "aten._int_mm.default", 1 << CLOPS_I8, (TENSOR, self), (TENSOR, mat2),
         (RESULT, out)) {
  TRY(check_matrix("self", self));
  TRY(check_matrix("mat2", mat2));
  TRY(check_if_given("mat2", mat2, CLOPS_INTS(self->shape[1], mat2->shape[1]), CLOPS_I8));
  TRY(call_result(call, out,
                  layout_contiguous(CLOPS_I32, CLOPS_INTS(self->shape[0], mat2->shape[1]))));
  return gemm_run_int8(call, self, mat2, out);
}

/* Packs `blocks` times `height` rows, from row 8 * `first` on. See cl/tile/quantised.cl. */
static clops_status pack_rows(op_call *call, const clops_tensor *bytes, const clops_tensor *packed,
                              int64_t first, int64_t blocks, int64_t height) {
  const int64_t *in = bytes->stride, *out = packed->stride, words = packed->shape[3];
  clops_tensor to = {packed->buffer,
                     packed->offset + first * out[0],
                     CLOPS_I32,
                     5,
                     {blocks, packed->shape[1], height, 4, words},
                     {out[0], out[1], 4 * out[2], out[2], out[3]}};
  clops_tensor from[4];
  map packing = {.expression = "as_int(a >> 4 | (b & 240) | (c & 240) << 4 | (d & 240) << 8 | "
                               "(a & 15) << 16 | (b & 15) << 20 | (c & 15) << 24 | (uint)d << 28)",
                 .dtype = CLOPS_I32};
  for (int i = 0; i < 4; i++) {
    from[i] = (clops_tensor){bytes->buffer,
                             bytes->offset + 8 * first * in[0] + 4 * in[1] * i,
                             CLOPS_U8,
                             5,
                             {blocks, packed->shape[1], height, 4, words},
                             {8 * in[0], 16 * words * in[1], in[0], in[1], 16 * in[1]}};
    packing.inputs[i] = clops_tensor_value(&from[i]);
  }
  return map_run(call, &packing, &to);
}

OPERATOR(convert_weight_to_int4pack, "aten._convert_weight_to_int4pack.default", 1 << CLOPS_U8,
         (TENSOR, self), (INT, innerKTiles), (RESULT, out)) {
  TRY(check_matrix("self", self));
  REQUIRE(innerKTiles == 2 || innerKTiles == 4 || innerKTiles == 8,
          "innerKTiles is %lld, but must be 2, 4 or 8", (long long)innerKTiles);
  int64_t rows = self->shape[0], pack_bytes = 8 * innerKTiles;
  REQUIRE(self->shape[1] % pack_bytes == 0,
          "self has the shape %s, but its rows must be a multiple of 8 * innerKTiles bytes",
          SHAPE_TEXT(self));
  clops_ints shape =
      CLOPS_INTS(divide_up(rows, 8), self->shape[1] / pack_bytes, 32, innerKTiles / 2);
  TRY(call_result(call, out, layout_contiguous(CLOPS_I32, shape)));
  if (element_count(out) == 0)
    return CLOPS_OK;
  if (rows % 8 != 0) {
    TRY(fill_tensor(call, out, clops_int(0)));
    TRY(pack_rows(call, self, out, rows / 8, 1, rows % 8));
  }
  return pack_rows(call, self, out, 0, rows / 8, 8);
}

OPERATOR(quantize_int8, "clops.quantize_int8.default", ACTIVATIONS, (TENSOR, weight),
         (RESULT, values), (RESULT, scales)) {
  TRY(check_matrix("weight", weight));
  REQUIRE(weight->shape[1] > 0, "weight has the shape %s, but its rows must not be empty",
          SHAPE_TEXT(weight));
  TRY(call_result(call, values, layout_contiguous(CLOPS_I8, shape_of(weight))));
  TRY(call_result(call, scales, layout_contiguous(weight->dtype, CLOPS_INTS(weight->shape[0]))));
  reduce_job largest;
  reduce_begin(&largest, REDUCE_MAX, weight, weight->dtype);
  largest.dims = 1 << 1;
  largest.term.expression = "fabs(a)";
  largest.finish.expression = "maximum(QUOTIENT(total, 127.0f), 0x1p-23f)";
  largest.outputs[0] = scales;
  TRY(reduce_run(call, &largest));
  clops_tensor column;
  TRY(clops_view_unsqueeze(scales, 1, &column));
  map rounding = {.expression = "fmin(fmax(rint(QUOTIENT(a, b)), -127.0f), 127.0f)",
                  .dtype = weight->dtype,
                  .inputs = {clops_tensor_value(weight), clops_tensor_value(&column)}};
  return map_run(call, &rounding, values);
}

/* A matrix as [rows, groups, count], where those of a group are `step` apart from `first` on. */
static clops_tensor in_groups(clops_tensor matrix, int64_t count, int64_t step, int64_t first) {
  matrix.rank = 3;
  matrix.offset += first * matrix.stride[1];
  matrix.shape[1] /= count * step;
  matrix.shape[2] = count;
  matrix.stride[2] = step * matrix.stride[1];
  matrix.stride[1] *= count * step;
  return matrix;
}

/* The scales, or the zeros, as [rows, groups, 1]. */
static clops_tensor half_of_pairs(const clops_tensor *pairs, int which) {
  clops_tensor half = view_in_order(pairs, (const int[]){2, 0, 1});
  half.offset += which * half.stride[2];
  half.shape[2] = 1;
  return half;
}

/* Spreads the 16 levels from each group's least weight to its greatest. */
static clops_status choose_levels(op_call *call, const clops_tensor *groups,
                                  const clops_tensor *scales, const clops_tensor *zeros) {
  clops_tensor least;
  TRY(call_temporary(call, layout_contiguous(groups->dtype, shape_of(scales)), &least));
  reduce_job job;
  reduce_begin(&job, REDUCE_MIN, groups, groups->dtype);
  job.dims = 1 << 2;
  job.outputs[0] = &least;
  TRY(reduce_run(call, &job));
  job.reducer = REDUCE_MAX;
  job.finish = (map){.dtype = groups->dtype,
                     .statements = "float scale = QUOTIENT(maximum(total - A, 1e-6f), 15.0f);",
                     .expressions = {"scale", "A + 8 * scale"},
                     .inputs = {clops_tensor_value(&least)}};
  job.outputs[0] = scales;
  job.outputs[1] = zeros;
  return reduce_run(call, &job);
}

#define LEVEL(weight) "fmin(fmax(rint(QUOTIENT(" weight " - d, c)) + 8, 0.0f), 15.0f)"

OPERATOR(quantize_int4, "clops.quantize_int4.default", ACTIVATIONS, (TENSOR, weight),
         (INT, group_size), (RESULT, values), (RESULT, scales_and_zeros)) {
  TRY(check_matrix("weight", weight));
  int64_t rows = weight->shape[0], depth = weight->shape[1];
  TRY(check_group(group_size, depth));
  TRY(call_result(call, values, layout_contiguous(CLOPS_U8, CLOPS_INTS(rows, depth / 2))));
  TRY(call_result(call, scales_and_zeros,
                  layout_contiguous(weight->dtype, CLOPS_INTS(depth / group_size, rows, 2))));
  clops_tensor groups = in_groups(*weight, group_size, 1, 0);
  clops_tensor scales = half_of_pairs(scales_and_zeros, 0);
  clops_tensor zeros = half_of_pairs(scales_and_zeros, 1);
  TRY(choose_levels(call, &groups, &scales, &zeros));
  clops_tensor even = in_groups(*weight, group_size / 2, 2, 0);
  clops_tensor odd = in_groups(*weight, group_size / 2, 2, 1);
  clops_tensor bytes = in_groups(*values, group_size / 2, 1, 0);
  map rounding = {.expression = "16 * " LEVEL("a") " + " LEVEL("b"),
                  .dtype = weight->dtype,
                  .inputs = {clops_tensor_value(&even), clops_tensor_value(&odd),
                             clops_tensor_value(&scales), clops_tensor_value(&zeros)}};
  return map_run(call, &rounding, &bytes);
}

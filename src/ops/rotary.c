/* Rotary position embedding. ATen has none, so it follows the ONNX operator of torch.onnx.ops. */
#include "engines/rotary/rotary.h"
#include "dispatch/operator.h"
#include "engines/index/index.h"
#include "engines/map/copy.h"

/* [batch, head, token, column] and [batch, token, heads * column] as [batch, token, head, column].
 */
static clops_tensor by_token(const clops_tensor *tensor, int64_t heads) {
  if (tensor->rank == 4)
    return view_in_order(tensor, (const int[]){3, 1, 2, 0});
  clops_tensor view = *tensor;
  view.rank = 4;
  view.shape[2] = heads, view.shape[3] = tensor->shape[2] / heads;
  view.stride[2] = tensor->stride[2] * view.shape[3], view.stride[3] = tensor->stride[2];
  return view;
}

static clops_status check_angles(const clops_tensor *cos_cache, const clops_tensor *sin_cache,
                                 const clops_tensor *position_ids, const clops_tensor *heads,
                                 int64_t pairs) {
  int64_t batch = heads->shape[0], tokens = heads->shape[1];
  REQUIRE(dtype_in(cos_cache->dtype, REALS) && dtype_in(sin_cache->dtype, REALS),
          "cos_cache and sin_cache must not be complex");
  TRY(check_shape("sin_cache", sin_cache, shape_of(cos_cache)));
  if (!position_ids)
    return check_shape("cos_cache", cos_cache, CLOPS_INTS(batch, tokens, pairs));
  TRY(check_indices("position_ids", position_ids));
  TRY(check_shape("position_ids", position_ids, CLOPS_INTS(batch, tokens)));
  REQUIRE(cos_cache->rank == 2,
          "cos_cache has the shape %s, but with position_ids must be a matrix",
          SHAPE_TEXT(cos_cache));
  REQUIRE(cos_cache->shape[0] > 0 || element_count(position_ids) == 0,
          "cos_cache has no rows, so no position is in range");
  return check_shape("cos_cache", cos_cache, CLOPS_INTS(cos_cache->shape[0], pairs));
}

OPERATOR(rotary_embedding, "onnx.RotaryEmbedding.opset23", FLOATS, (TENSOR, x), (TENSOR, cos_cache),
         (TENSOR, sin_cache), (INDICES_OR_NONE, position_ids, NONE),
         (BOOL, interleaved, BOOL(false)), (INT, num_heads, INT(0)),
         (INT, rotary_embedding_dim, INT(0)), (RESULT, out)) {
  REQUIRE(x->rank == 3 || x->rank == 4, "x has the shape %s, but must have 3 or 4 dimensions",
          SHAPE_TEXT(x));
  REQUIRE(x->rank == 4 ||
              (num_heads > 0 && num_heads <= MOST_ELEMENTS && x->shape[2] % num_heads == 0),
          "num_heads is %" PRId64 ", but must divide the last size of x, whose shape is %s",
          num_heads, SHAPE_TEXT(x));
  clops_tensor heads = by_token(x, num_heads), wide;
  int64_t turned = rotary_embedding_dim ? rotary_embedding_dim : heads.shape[3];
  REQUIRE(turned >= 0 && turned <= heads.shape[3] && turned % 2 == 0,
          "cannot turn %" PRId64 " of a head's %" PRId64
          " elements in pairs: see rotary_embedding_dim",
          turned, heads.shape[3]);
  TRY(check_angles(cos_cache, sin_cache, position_ids, &heads, turned / 2));
  clops_dtype dtype = dtype_promote(x->dtype, dtype_promote(cos_cache->dtype, sin_cache->dtype));
  TRY(call_pointwise_result(call, out,
                            x->rank == 4
                                ? layout_ordered(dtype, shape_of(x), (const int[]){3, 1, 2, 0})
                                : layout_contiguous(dtype, shape_of(x))));

  rotation job = {
      .out = by_token(out, num_heads), .positions = position_ids, .interleaved = interleaved};
  TRY(input_as(call, x, dtype, &wide));
  TRY(input_as(call, cos_cache, dtype, &job.cosines));
  TRY(input_as(call, sin_cache, dtype, &job.sines));
  job.x = by_token(&wide, num_heads);
  return rotary_run(call, &job);
}

/* Convolution and its gradients. */
#include "engines/convolution/convolution.h"
#include "dispatch/operator.h"

/* No padded or dilated length passes this, so that sums of a few cannot overflow. */
#define LONGEST_AXIS (INT64_MAX / 8)

/* The arguments that both operators have. */
typedef struct arguments {
  const clops_tensor *input, *weight;
  clops_ints stride, padding, dilation, output_padding;
  bool transposed;
  int64_t groups;
} arguments;

static clops_status check_list(const char *name, clops_ints list, int axes, int64_t least) {
  REQUIRE(list.count == 1 || list.count == (size_t)axes,
          "%s has %zu elements, but the convolution has %d dimensions", name, list.count, axes);
  for (size_t i = 0; i < list.count; i++)
    REQUIRE(list.data[i] >= least && list.data[i] <= INT32_MAX,
            "%s is %s, but must lie between %" PRId64 " and %d", name,
            INTS_TEXT(list.data, list.count), least, INT32_MAX);
  return CLOPS_OK;
}

static int64_t entry_of(clops_ints list, int axis_number) {
  return list.data[list.count == 1 ? 0 : axis_number];
}

static clops_status check_channels(const arguments *given) {
  const clops_tensor *input = given->input, *weight = given->weight;
  int64_t groups = given->groups, channels = input->shape[1];
  REQUIRE(groups > 0, "groups is %" PRId64 ", but must be positive", groups);
  REQUIRE(weight->shape[0] >= groups && weight->shape[0] % groups == 0,
          "weight %s cannot be cut into %" PRId64 " groups", SHAPE_TEXT(weight), groups);
  REQUIRE(channels == (given->transposed ? weight->shape[0] : weight->shape[1] * groups),
          "input %s has the wrong number of channels for weight %s in %" PRId64 " groups",
          SHAPE_TEXT(input), SHAPE_TEXT(weight), groups);
  REQUIRE(element_count(input) > 0 || input->shape[0] == 0 || channels == 0,
          "input %s may be empty only in its batch or its channels", SHAPE_TEXT(input));
  REQUIRE(element_count(weight) > 0 || channels == 0, "weight %s is empty", SHAPE_TEXT(weight));
  return CLOPS_OK;
}

/* A transposed convolution gets the axis of the ordinary one whose input gradient it is. */
static clops_status measure_axis(const arguments *given, int i, convolution_axis *along) {
  int64_t size = given->input->shape[2 + i], span = 0, covered = 0;
  *along = (convolution_axis){size,
                              size,
                              given->weight->shape[2 + i],
                              entry_of(given->stride, i),
                              entry_of(given->padding, i),
                              entry_of(given->dilation, i)};
  REQUIRE(along->taps > 0, "weight %s has no taps", SHAPE_TEXT(given->weight));
  REQUIRE(multiply_add_fits(along->taps - 1, along->dilation, 1, &span) &&
              multiply_add_fits(size, given->transposed ? along->stride : 1, span, &covered) &&
              covered <= LONGEST_AXIS,
          "dimension %d of the convolution is too long", 2 + i);
  if (!given->transposed) {
    int64_t padded = size + 2 * along->padding;
    REQUIRE(span <= padded,
            "the filter spans %" PRId64 " along dimension %d, but the padded input only %" PRId64,
            span, 2 + i, padded);
    along->output = (padded - span) / along->stride + 1;
    return CLOPS_OK;
  }
  int64_t extra = entry_of(given->output_padding, i);
  REQUIRE(extra < larger(along->stride, along->dilation),
          "output_padding is %" PRId64 ", but must be less than the stride or the dilation", extra);
  along->input = covered - along->stride - 2 * along->padding + extra;
  REQUIRE(along->input > 0, "the padding leaves no output along dimension %d", 2 + i);
  return CLOPS_OK;
}

static bool is_channels_last(const clops_tensor *tensor) {
  clops_memory_format format = suggested_format(tensor);
  return format == CLOPS_CHANNELS_LAST || format == CLOPS_CHANNELS_LAST_3D;
}

/* PyTorch computes one dimension as two, after it has made the input row-major. */
static bool wants_channels_last(const arguments *given) {
  if (given->input->dtype == CLOPS_F64 || element_count(given->input) == 0)
    return false;
  if (given->input->rank > 3)
    return is_channels_last(given->input) || is_channels_last(given->weight);
  clops_tensor plane;
  return clops_view_unsqueeze(given->weight, 2, &plane) == CLOPS_OK && is_channels_last(&plane);
}

static clops_tensor result_layout(const arguments *given, const clops_tensor *like) {
  if (!wants_channels_last(given))
    return layout_contiguous(like->dtype, shape_of(like));
  int order[CLOPS_MAX_RANK] = {1}; /* The batch, 0, comes last. */
  for (int i = 1; i < like->rank - 1; i++)
    order[i] = like->rank - i;
  return layout_ordered(like->dtype, shape_of(like), order);
}

/* Checks the arguments, and finds the geometry and the layout of the convolution's result. */
static clops_status measure(const arguments *given, convolution_geometry *shape,
                            clops_tensor *result) {
  const clops_tensor *input = given->input, *weight = given->weight;
  int axes = input->rank - 2;
  REQUIRE(axes >= 1 && axes <= CONVOLUTION_AXES && weight->rank == input->rank,
          "input %s and weight %s must both have 3, 4 or 5 dimensions", SHAPE_TEXT(input),
          SHAPE_TEXT(weight));
  TRY(check_dtype("weight", weight, input->dtype));
  TRY(check_list("stride", given->stride, axes, 1));
  TRY(check_list("padding", given->padding, axes, 0));
  TRY(check_list("dilation", given->dilation, axes, 1));
  TRY(check_list("output_padding", given->output_padding, axes, 0));
  TRY(check_channels(given));
  *shape = (convolution_geometry){.images = input->shape[0],
                                  .groups = given->groups,
                                  .input_channels = weight->shape[1],
                                  .output_channels = weight->shape[0] / given->groups};
  *result = *input;
  result->shape[1] = given->transposed ? weight->shape[1] * given->groups : weight->shape[0];
  if (input->shape[1] == 0)
    result->shape[1] = 0;
  for (int i = 0; i < CONVOLUTION_AXES - axes; i++)
    shape->axes[i] =
        (convolution_axis){.input = 1, .output = 1, .taps = 1, .stride = 1, .dilation = 1};
  for (int i = 0; i < axes; i++) {
    convolution_axis *along = &shape->axes[CONVOLUTION_AXES - axes + i];
    TRY(measure_axis(given, i, along));
    result->shape[2 + i] = given->transposed ? along->input : along->output;
  }
  *result = result_layout(given, result);
  return layout_check("the result", result);
}

static int64_t bias_size(const arguments *given) {
  return given->transposed ? given->weight->shape[1] * given->groups : given->weight->shape[0];
}

OPERATOR(convolution, "aten.convolution.default", FLOATS, (TENSOR, input), (TENSOR, weight),
         (TENSOR_OR_NONE, bias), (INTS, stride), (INTS, padding), (INTS, dilation),
         (BOOL, transposed), (INTS, output_padding), (INT, groups), (RESULT, out)) {
  arguments given = {input, weight, stride, padding, dilation, output_padding, transposed, groups};
  convolution_geometry shape;
  clops_tensor result;
  TRY(measure(&given, &shape, &result));
  if (bias) {
    TRY(check_shape("bias", bias, CLOPS_INTS(bias_size(&given))));
    TRY(check_dtype("bias", bias, input->dtype));
  }
  TRY(call_result(call, out, result));
  return convolution_forward(call, (convolution){shape, *input, *weight, *out, bias}, transposed);
}

static clops_tensor gradient_layout(const arguments *given, const clops_tensor *of) {
  return element_count(given->input) == 0 ? layout_like(of->dtype, of) : result_layout(given, of);
}

OPERATOR(convolution_backward, "aten.convolution_backward.default", FLOATS, (TENSOR, grad_output),
         (TENSOR, input), (TENSOR, weight), (INTS_OR_NONE, bias_sizes), (INTS, stride),
         (INTS, padding), (INTS, dilation), (BOOL, transposed), (INTS, output_padding),
         (INT, groups), (INTS, output_mask), (RESULT, grad_input), (RESULT, grad_weight),
         (RESULT, grad_bias)) {
  (void)bias_sizes;
  arguments given = {input, weight, stride, padding, dilation, output_padding, transposed, groups};
  convolution_geometry shape;
  clops_tensor output;
  TRY(measure(&given, &shape, &output));
  TRY(check_shape("grad_output", grad_output, shape_of(&output)));
  TRY(check_dtype("grad_output", grad_output, input->dtype));
  REQUIRE(output_mask.count == 3, "output_mask has %zu elements, not 3", output_mask.count);
  const int64_t *wanted = output_mask.data;
  if (wanted[0])
    TRY(call_result(call, grad_input, gradient_layout(&given, input)));
  if (wanted[1])
    TRY(call_result(call, grad_weight, gradient_layout(&given, weight)));
  if (wanted[2])
    TRY(call_result(call, grad_bias,
                    layout_contiguous(input->dtype, CLOPS_INTS(bias_size(&given)))));
  return convolution_gradients(call, (convolution){shape, *input, *weight, *grad_output, NULL},
                               transposed, wanted[0] ? grad_input : NULL,
                               wanted[1] ? grad_weight : NULL, wanted[2] ? grad_bias : NULL);
}

/* References for convolution and its gradients. */
#include "reference/reference.h"

enum { MOST_AXES = 3 };
enum { OF_INPUT, OF_WEIGHT, OF_BIAS, GRADIENTS };

/*
 * Filters slide over the `wide` side, and have one place for each element of the `narrow` side. The
 * wide side is the input, unless the convolution is transposed.
 */
typedef struct sliding {
  const host_tensor *input, *weight, *bias, *grad_output;
  bool transposed, wanted[GRADIENTS];
  int axes;
  int64_t stride[MOST_AXES], padding[MOST_AXES], dilation[MOST_AXES], extra[MOST_AXES];
  int64_t wide_group, narrow_group; /* Channels in a group. */
  int64_t taps, biases;
  extents output;
} sliding;

static bool read_list(reference_call *call, const char *name, int axes, int64_t least,
                      int64_t *values) {
  clops_ints list = integers_argument(call, name);
  if (list.count != 1 && list.count != (size_t)axes)
    return false;
  for (int i = 0; i < axes; i++) {
    values[i] = list.data[list.count == 1 ? 0 : i];
    if (values[i] < least || values[i] > INT32_MAX)
      return false;
  }
  return true;
}

static bool find_output_sizes(reference_call *call, sliding *s) {
  for (int i = 0; i < s->axes; i++) {
    double size = (double)s->input->shape.size[2 + i], taps = (double)s->weight->shape.size[2 + i];
    double span = (taps - 1) * (double)s->dilation[i] + 1, stride = (double)s->stride[i];
    double padding = 2 * (double)s->padding[i];
    double length = s->transposed ? (size - 1) * stride + span - padding + (double)s->extra[i]
                                  : floor((size + padding - span) / stride) + 1;
    if (taps < 1 || length < 1 || length > 0x1p53)
      return refuse_call(call, "the filter does not fit");
    if (s->transposed && s->extra[i] >= s->stride[i] && s->extra[i] >= s->dilation[i])
      return refuse_call(call, "output_padding is too large");
    s->output.size[2 + i] = (int64_t)length;
  }
  return true;
}

static bool plan_sliding(reference_call *call, sliding *s) {
  s->input = tensor_argument(call, "input");
  s->weight = tensor_argument(call, "weight");
  s->transposed = flag_argument(call, "transposed");
  const extents *input = &s->input->shape, *weight = &s->weight->shape;
  s->axes = input->rank - 2;
  if (s->axes < 1 || s->axes > MOST_AXES || weight->rank != input->rank)
    return refuse_call(call, "input and weight must both have 3, 4 or 5 dimensions");
  if (!holds_floats(s->input->dtype) || s->weight->dtype != s->input->dtype)
    return refuse_call(call, "input and weight must have one float dtype");
  if (!read_list(call, "stride", s->axes, 1, s->stride) ||
      !read_list(call, "padding", s->axes, 0, s->padding) ||
      !read_list(call, "dilation", s->axes, 1, s->dilation) ||
      !read_list(call, "output_padding", s->axes, 0, s->extra))
    return refuse_call(call, "a stride, padding or dilation is not valid");
  int64_t groups = integer_argument(call, "groups");
  if (groups < 1 || weight->size[0] < groups || weight->size[0] % groups != 0)
    return refuse_call(call, "the groups do not divide the weight");
  s->wide_group = weight->size[1];
  s->narrow_group = weight->size[0] / groups;
  if (input->size[1] != groups * (s->transposed ? s->narrow_group : s->wide_group))
    return refuse_call(call, "the channels of input and weight disagree");
  if (input->size[1] > 0 && (s->weight->count == 0 || (input->size[0] > 0 && s->input->count == 0)))
    return refuse_call(call, "only the batch or the input's channels may be empty");
  s->taps = extents_product(weight, 2, weight->rank);
  s->biases = groups * (s->transposed ? s->wide_group : s->narrow_group);
  s->output = *input;
  s->output.size[1] = input->size[1] == 0 ? 0 : s->biases;
  return find_output_sizes(call, s);
}

/* Of one pass. */
static double count_flop(const sliding *s) {
  int64_t narrow = s->transposed ? s->input->count : extents_count(&s->output);
  return 2 * (double)narrow * (double)s->wide_group * (double)s->taps;
}

/* Finds the place under `tap` of the filter at `narrow`. False if that is padding. */
static bool place_under(const sliding *s, const int64_t *narrow, const int64_t *tap,
                        const extents *shape, int64_t *wide) {
  for (int i = 0; i < s->axes; i++) {
    wide[2 + i] = narrow[2 + i] * s->stride[i] - s->padding[i] + tap[2 + i] * s->dilation[i];
    if (wide[2 + i] < 0 || wide[2 + i] >= shape->size[2 + i])
      return false;
  }
  return true;
}

/* Finds the filter that has `tap` over `wide`. False if there is none. */
static bool place_over(const sliding *s, const int64_t *wide, const int64_t *tap,
                       const extents *shape, int64_t *narrow) {
  for (int i = 0; i < s->axes; i++) {
    int64_t start = wide[2 + i] + s->padding[i] - tap[2 + i] * s->dilation[i];
    narrow[2 + i] = start / s->stride[i];
    if (start < 0 || start % s->stride[i] != 0 || narrow[2 + i] >= shape->size[2 + i])
      return false;
  }
  return true;
}

/* The element at `index` of one side, from the other. */
static sum_of_terms side_element(const sliding *s, const host_tensor *other, bool is_wide,
                                 const int64_t *index) {
  int64_t own_group = is_wide ? s->wide_group : s->narrow_group;
  int64_t other_group = is_wide ? s->narrow_group : s->wide_group;
  int64_t tap[CLOPS_MAX_RANK], there[CLOPS_MAX_RANK] = {index[0]};
  sum_of_terms sum = {0};
  for (int64_t number_of_tap = 0; number_of_tap < s->taps; number_of_tap++) {
    extents_index(&s->weight->shape, number_of_tap, tap);
    if (!(is_wide ? place_over : place_under)(s, index, tap, &other->shape, there))
      continue;
    for (int64_t channel = 0; channel < other_group; channel++) {
      there[1] = index[1] / own_group * other_group + channel;
      tap[0] = is_wide ? there[1] : index[1];
      tap[1] = is_wide ? index[1] % own_group : channel;
      add_term(&sum, real_at_index(other, there) * real_at_index(s->weight, tap));
    }
  }
  return sum;
}

static bool plan_convolution(reference_call *call) {
  sliding *s = reference_state(call, sizeof *s);
  if (!plan_sliding(call, s))
    return false;
  s->bias = tensor_argument(call, "bias");
  if (s->bias &&
      (s->bias->dtype != s->input->dtype || !extents_equal(&s->bias->shape, &EXTENTS(s->biases))))
    return refuse_call(call, "bias does not suit the output");
  declare_result(call, s->input->dtype, s->output);
  declare_flop(call, count_flop(s));
  return split_by_element(call, 0,
                          1 + 2 * s->taps * (s->transposed ? s->narrow_group : s->wide_group));
}

static void convolution(reference_call *call, int64_t position) {
  const sliding *s = reference_state(call, sizeof *s);
  int64_t index[CLOPS_MAX_RANK];
  extents_index(&s->output, position, index);
  sum_of_terms sum = side_element(s, s->input, s->transposed, index);
  if (s->bias)
    add_term(&sum, real_at(s->bias, index[1]));
  expect_sum(call, 0, position, sum);
}

REFERENCE(convolution, "aten.convolution.default", .plan = plan_convolution, .unit = convolution)

/* A tensor's shape with one channel: its positions are the places of all images. */
static extents places_of(const host_tensor *tensor) {
  extents places = tensor->shape;
  places.size[1] = tensor->count > 0;
  return places;
}

static sum_of_terms input_gradient(const sliding *s, int64_t position) {
  int64_t index[CLOPS_MAX_RANK];
  extents_index(&s->input->shape, position, index);
  return side_element(s, s->grad_output, !s->transposed, index);
}

static sum_of_terms weight_gradient(const sliding *s, int64_t position) {
  const host_tensor *wide = s->transposed ? s->grad_output : s->input;
  const host_tensor *narrow = s->transposed ? s->input : s->grad_output;
  int64_t tap[CLOPS_MAX_RANK], at[CLOPS_MAX_RANK], under[CLOPS_MAX_RANK];
  extents_index(&s->weight->shape, position, tap);
  extents places = places_of(narrow);
  sum_of_terms sum = {0};
  for (int64_t place = 0, count = extents_count(&places); place < count; place++) {
    extents_index(&places, place, at);
    at[1] = tap[0];
    under[0] = at[0];
    under[1] = tap[0] / s->narrow_group * s->wide_group + tap[1];
    if (place_under(s, at, tap, &wide->shape, under))
      add_term(&sum, real_at_index(narrow, at) * real_at_index(wide, under));
  }
  return sum;
}

static sum_of_terms bias_gradient(const sliding *s, int64_t channel) {
  extents places = places_of(s->grad_output);
  sum_of_terms sum = {0};
  for (int64_t place = 0, count = extents_count(&places); place < count; place++) {
    int64_t at[CLOPS_MAX_RANK];
    extents_index(&places, place, at);
    at[1] = channel;
    add_term(&sum, real_at_index(s->grad_output, at));
  }
  return sum;
}

/* A unit is an equal share of each gradient, so that a sample reaches all three. */
static int64_t count_shares(const sliding *s) {
  return s->wanted[OF_WEIGHT] && s->weight->count > 0 ? s->weight->count
         : s->wanted[OF_BIAS] || s->input->count == 0 ? s->biases
                                                      : s->input->count;
}

static bool plan_backward(reference_call *call) {
  sliding *s = reference_state(call, sizeof *s);
  if (!plan_sliding(call, s))
    return false;
  s->grad_output = tensor_argument(call, "grad_output");
  if (s->grad_output->dtype != s->input->dtype ||
      !extents_equal(&s->grad_output->shape, &s->output))
    return refuse_call(call, "grad_output is not like the output");
  clops_ints mask = integers_argument(call, "output_mask");
  if (mask.count != GRADIENTS)
    return refuse_call(call, "output_mask must have three flags");
  const extents shapes[GRADIENTS] = {s->input->shape, s->weight->shape, EXTENTS(s->biases)};
  for (int i = 0; i < GRADIENTS; i++) {
    s->wanted[i] = mask.data[i] != 0;
    if (s->wanted[i])
      declare_result(call, s->input->dtype, shapes[i]);
    else
      declare_absent(call);
  }
  declare_flop(call, count_flop(s) * (s->wanted[OF_INPUT] + s->wanted[OF_WEIGHT]));
  int64_t shares = count_shares(s);
  double reads = count_flop(s) * (s->wanted[OF_INPUT] + s->wanted[OF_WEIGHT]) +
                 (double)s->grad_output->count * s->wanted[OF_BIAS];
  return split_into(call, EXTENTS(shares), 1 + (int64_t)(reads / (double)shares));
}

static int64_t share_start(int64_t count, int64_t shares, int64_t share) {
  return share == shares ? count : (int64_t)ceil((double)count * (double)share / (double)shares);
}

static void convolution_backward(reference_call *call, int64_t share) {
  static sum_of_terms (*const gradients[GRADIENTS])(const sliding *, int64_t) = {
      input_gradient, weight_gradient, bias_gradient};
  const sliding *s = reference_state(call, sizeof *s);
  int64_t shares = count_shares(s);
  for (int which = 0; which < GRADIENTS; which++) {
    if (!s->wanted[which])
      continue;
    int64_t count = extents_count(result_extents(call, which));
    int64_t first = share_start(count, shares, share);
    FOR_SAMPLED(i, call, share_start(count, shares, share + 1) - first)
    expect_sum(call, which, first + i, gradients[which](s, first + i));
  }
}

REFERENCE(convolution_backward, "aten.convolution_backward.default", .plan = plan_backward,
          .unit = convolution_backward)

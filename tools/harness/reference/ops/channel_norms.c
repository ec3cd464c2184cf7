/* References of batch and group norm, and of their backwards. */
#include "reference/reference.h"

/* Tensors are read as [samples, channels, plane]. Batch norm has no groups. */
typedef struct norm {
  const host_tensor *input, *gradient, *weight, *bias;
  const host_tensor *mean, *spread; /* Given statistics: running ones, or else saved ones. */
  int64_t samples, channels, plane, groups;
  bool training;
  double epsilon;
} norm;

/* The elements that share statistics: some channels of some samples. */
typedef struct population {
  int64_t first_sample, first_channel, channels, count;
} population;

/* `extent` is the mean of the absolute values, which bounds the error of the mean. */
typedef struct statistics {
  double mean, extent, variance, inverse_deviation;
} statistics;

enum { OUTPUT, MEAN, INVERSE_DEVIATION, RUNNING_MEAN, RUNNING_VARIANCE };
enum { INPUT_GRADIENT, WEIGHT_GRADIENT, BIAS_GRADIENT };

static norm *norm_of(reference_call *call) {
  return reference_state(call, sizeof(norm));
}

static population channel_population(const norm *of, int64_t channel) {
  return (population){0, channel, 1, of->samples * of->plane};
}

static population group_population(const norm *of, int64_t unit) {
  int64_t channels = of->channels / of->groups;
  return (population){unit / of->groups, unit % of->groups * channels, channels,
                      channels * of->plane};
}

static int64_t channel_of(const norm *of, population among, int64_t i) {
  return among.first_channel + i / of->plane % among.channels;
}

static int64_t sample_of(const norm *of, population among, int64_t i) {
  return among.first_sample + i / of->plane / among.channels;
}

static int64_t position_of(const norm *of, population among, int64_t i) {
  return (sample_of(of, among, i) * of->channels + channel_of(of, among, i)) * of->plane +
         i % of->plane;
}

static double real_or(const host_tensor *tensor, int64_t position, double otherwise) {
  return tensor ? real_at(tensor, position) : otherwise;
}

static statistics measured(const norm *of, population among) {
  sum_of_terms sum = {0};
  for (int64_t i = 0; i < among.count; i++)
    add_term(&sum, real_at(of->input, position_of(of, among, i)));
  double count = (double)among.count, mean = sum.value / count, squares = 0;
  for (int64_t i = 0; i < among.count; i++)
    squares += pow(real_at(of->input, position_of(of, among, i)) - mean, 2);
  return (statistics){mean, sum.magnitude / count, squares / count,
                      1 / sqrt(squares / count + of->epsilon)};
}

static statistics given(const norm *of, int64_t position) {
  double spread = real_at(of->spread, position);
  return (statistics){.mean = real_at(of->mean, position),
                      .inverse_deviation = of->training ? spread : 1 / sqrt(spread + of->epsilon)};
}

/* The rounding of partial means disturbs a variance by this, in proportion, over epsilon. */
static double variance_condition(statistics known) {
  return known.variance > 0 ? 1 + known.extent * known.inverse_deviation / 16 : 1;
}

static statistics expect_normalized(reference_call *call, population among, int64_t unit) {
  const norm *of = norm_of(call);
  statistics known = of->training ? measured(of, among) : given(of, unit);
  double inverse = known.inverse_deviation, condition = variance_condition(known);
  FOR_SAMPLED(i, call, among.count) {
    int64_t position = position_of(of, among, i), channel = channel_of(of, among, i);
    double scale = inverse * real_or(of->weight, channel, 1), bias = real_or(of->bias, channel, 0);
    double scaled = (real_at(of->input, position) - known.mean) * scale;
    expect_real(call, OUTPUT, position, scaled + bias,
                fabs(scaled) * condition + known.extent * fabs(scale) + fabs(bias), among.count);
  }
  expect_real(call, MEAN, unit, known.mean, known.extent, among.count);
  expect_real(call, INVERSE_DEVIATION, unit, inverse, inverse * condition, among.count);
  return known;
}

static void expect_input_gradient(reference_call *call, population among, statistics known) {
  const norm *of = norm_of(call);
  double inverse = known.inverse_deviation, count = (double)among.count;
  sum_of_terms level = {0}, slope = {0};
  for (int64_t i = 0; of->training && i < among.count; i++) {
    int64_t position = position_of(of, among, i);
    double gradient =
        real_at(of->gradient, position) * real_or(of->weight, channel_of(of, among, i), 1);
    add_term(&level, gradient / count);
    add_term(&slope, gradient * (real_at(of->input, position) - known.mean) * inverse / count);
  }
  FOR_SAMPLED(i, call, among.count) {
    int64_t position = position_of(of, among, i);
    double gradient =
        real_at(of->gradient, position) * real_or(of->weight, channel_of(of, among, i), 1);
    double standard = of->training ? (real_at(of->input, position) - known.mean) * inverse : 0;
    double magnitude = fabs(gradient) + level.magnitude + fabs(standard) * slope.magnitude;
    expect_real(call, INPUT_GRADIENT, position,
                (gradient - level.value - standard * slope.value) * inverse,
                magnitude * fabs(inverse), among.count);
  }
}

static void expect_parameter_gradients(reference_call *call, int64_t channel) {
  const norm *of = norm_of(call);
  population among = channel_population(of, channel);
  sum_of_terms weight = {0}, bias = {0};
  for (int64_t sample = 0; sample < of->samples; sample++) {
    statistics known = given(
        of, of->groups ? sample * of->groups + channel / (of->channels / of->groups) : channel);
    for (int64_t i = sample * of->plane; i < (sample + 1) * of->plane; i++) {
      int64_t position = position_of(of, among, i);
      double gradient = real_at(of->gradient, position);
      add_term(&weight,
               gradient * (real_at(of->input, position) - known.mean) * known.inverse_deviation);
      add_term(&bias, gradient);
    }
  }
  expect_sum(call, WEIGHT_GRADIENT, channel, weight);
  expect_sum(call, BIAS_GRADIENT, channel, bias);
}

static clops_dtype statistics_dtype(const norm *of) {
  return of->input->dtype == CLOPS_F64 ? CLOPS_F64 : CLOPS_F32;
}

/* Whether two optional tensors have this shape, and one dtype that goes with the input's. */
static bool pair_suits(const norm *of, const host_tensor *a, const host_tensor *b, extents shape) {
  a = a ? a : b;
  b = b ? b : a;
  return !a || (extents_equal(&a->shape, &shape) && extents_equal(&b->shape, &shape) &&
                a->dtype == b->dtype &&
                (a->dtype == of->input->dtype || a->dtype == statistics_dtype(of)));
}

static bool take_tensors(reference_call *call, norm *of) {
  of->input = tensor_argument(call, "input");
  of->gradient = tensor_argument(call, "grad_out");
  of->weight = tensor_argument(call, "weight");
  of->bias = tensor_argument(call, "bias");
  of->epsilon = real_argument(call, "eps");
  if (!holds_floats(of->input->dtype))
    return refuse_call(call, "the input must hold floats");
  if (of->gradient && (of->gradient->dtype != of->input->dtype ||
                       !extents_equal(&of->gradient->shape, &of->input->shape)))
    return refuse_call(call, "the gradient must be like the input");
  if (of->gradient && integers_argument(call, "output_mask").count != 3)
    return refuse_call(call, "the mask needs three flags");
  if (of->input->shape.rank >= 2)
    draw_channels(tensor_argument(call, "input"), 1);
  return true;
}

static bool take_batch_norm(reference_call *call, norm *of, bool training) {
  if (!take_tensors(call, of))
    return false;
  const extents *shape = &of->input->shape;
  if (shape->rank < 2)
    return refuse_call(call, "the input needs channels");
  of->samples = shape->size[0];
  of->channels = shape->size[1];
  of->plane = extents_product(shape, 2, shape->rank);
  of->training = training;
  of->mean = tensor_argument(call, "running_mean");
  of->spread = tensor_argument(call, "running_var");
  draw_positive(tensor_argument(call, "running_var"));
  if (!pair_suits(of, of->weight, of->bias, EXTENTS(of->channels)) ||
      !pair_suits(of, of->mean, of->spread, EXTENTS(of->channels)))
    return refuse_call(call, "the parameters do not suit the input");
  return training || (of->mean && of->spread) || refuse_call(call, "inference needs statistics");
}

static bool take_group_norm(reference_call *call, norm *of) {
  if (!take_tensors(call, of))
    return false;
  of->samples = integer_argument(call, "N");
  of->channels = integer_argument(call, "C");
  of->plane = integer_argument(call, "HxW");
  of->groups = integer_argument(call, "group");
  of->training = true;
  if (of->samples < 0 || of->channels < 0 || of->plane < 0 ||
      (double)of->samples * (double)of->channels * (double)of->plane != (double)of->input->count)
    return refuse_call(call, "the sizes are not the input's");
  if (of->groups <= 0 || of->channels % of->groups != 0)
    return refuse_call(call, "the groups must divide the channels");
  return pair_suits(of, of->weight, of->bias, EXTENTS(of->channels)) ||
         refuse_call(call, "the parameters do not suit the input");
}

static void declare_gradients(reference_call *call, const norm *of, clops_dtype without_weight) {
  clops_ints mask = integers_argument(call, "output_mask");
  for (int i = INPUT_GRADIENT; i <= BIAS_GRADIENT; i++)
    if (!mask.data[i])
      declare_absent(call);
    else if (i == INPUT_GRADIENT)
      declare_result(call, of->input->dtype, of->input->shape);
    else
      declare_result(call, of->weight ? of->weight->dtype : without_weight, EXTENTS(of->channels));
}

static bool plan_batch_norm(reference_call *call) {
  norm *of = norm_of(call);
  if (!take_batch_norm(call, of, flag_argument(call, "training")))
    return false;
  if (!of->mean != !of->spread)
    return refuse_call(call, "the running statistics come as a pair");
  if (of->training && of->input->count == 0)
    return refuse_call(call, "training needs elements");
  declare_result(call, of->input->dtype, of->input->shape);
  declare_result(call, statistics_dtype(of), EXTENTS(of->channels));
  declare_result(call, statistics_dtype(of), EXTENTS(of->channels));
  if (of->training && of->mean) {
    declare_written(call, of->mean);
    declare_written(call, of->spread);
  }
  return split_into(call, EXTENTS(of->channels), 3 * of->samples * of->plane);
}

static void batch_norm(reference_call *call, int64_t channel) {
  const norm *of = norm_of(call);
  population among = channel_population(of, channel);
  statistics known = expect_normalized(call, among, channel);
  if (!of->training || !of->mean)
    return;
  double momentum = real_argument(call, "momentum"), count = (double)among.count;
  double mean = (1 - momentum) * real_at(of->mean, channel);
  double variance = (1 - momentum) * real_at(of->spread, channel);
  double added = momentum * known.variance * count / (count - 1);
  expect_real(call, RUNNING_MEAN, channel, mean + momentum * known.mean,
              fabs(mean) + fabs(momentum) * known.extent, among.count);
  expect_real(call, RUNNING_VARIANCE, channel, variance + added,
              fabs(variance) + fabs(added) * variance_condition(known), among.count);
}

static bool plan_batch_norm_backward(reference_call *call) {
  norm *of = norm_of(call);
  if (!take_batch_norm(call, of, flag_argument(call, "train")))
    return false;
  if (of->training) {
    of->mean = tensor_argument(call, "save_mean");
    of->spread = tensor_argument(call, "save_invstd");
    draw_positive(tensor_argument(call, "save_invstd"));
  }
  if (!of->mean || !of->spread || !pair_suits(of, of->mean, of->spread, EXTENTS(of->channels)))
    return refuse_call(call, "training needs saved statistics that suit the input");
  declare_gradients(call, of, of->input->dtype);
  return split_into(call, EXTENTS(of->channels), 6 * of->samples * of->plane);
}

static void batch_norm_backward(reference_call *call, int64_t channel) {
  const norm *of = norm_of(call);
  expect_input_gradient(call, channel_population(of, channel), given(of, channel));
  expect_parameter_gradients(call, channel);
}

static bool plan_group_norm(reference_call *call) {
  norm *of = norm_of(call);
  if (!take_group_norm(call, of))
    return false;
  const host_tensor *parameter = of->weight ? of->weight : of->bias;
  clops_dtype saved = (parameter ? parameter : of->input)->dtype;
  extents groups = EXTENTS(of->samples, of->groups);
  declare_result(call, of->input->dtype, of->input->shape);
  declare_result(call, saved, groups);
  declare_result(call, saved, groups);
  return split_into(call, groups, 3 * group_population(of, 0).count);
}

static void group_norm(reference_call *call, int64_t unit) {
  expect_normalized(call, group_population(norm_of(call), unit), unit);
}

/* The units are the groups of all samples, and then the channels. */
static bool plan_group_norm_backward(reference_call *call) {
  norm *of = norm_of(call);
  if (!take_group_norm(call, of))
    return false;
  of->mean = tensor_argument(call, "mean");
  of->spread = tensor_argument(call, "rstd");
  draw_positive(tensor_argument(call, "rstd"));
  if (!pair_suits(of, of->mean, of->spread, EXTENTS(of->samples, of->groups)))
    return refuse_call(call, "the statistics do not suit the input");
  declare_gradients(call, of, of->mean->dtype);
  return split_into(call, EXTENTS(of->samples * of->groups + of->channels),
                    2 * (group_population(of, 0).count + of->samples * of->plane));
}

static void group_norm_backward(reference_call *call, int64_t unit) {
  const norm *of = norm_of(call);
  int64_t groups = of->samples * of->groups;
  if (unit < groups)
    expect_input_gradient(call, group_population(of, unit), given(of, unit));
  else
    expect_parameter_gradients(call, unit - groups);
}

REFERENCE(native_batch_norm, "aten.native_batch_norm.default", .plan = plan_batch_norm,
          .unit = batch_norm)
REFERENCE(batch_norm_legit, "aten._native_batch_norm_legit.default", .plan = plan_batch_norm,
          .unit = batch_norm)
REFERENCE(batch_norm_legit_no_stats, "aten._native_batch_norm_legit.no_stats",
          .plan = plan_batch_norm, .unit = batch_norm)
REFERENCE(batch_norm_legit_no_training, "aten._native_batch_norm_legit_no_training.default",
          .plan = plan_batch_norm, .unit = batch_norm)
REFERENCE(native_batch_norm_backward, "aten.native_batch_norm_backward.default",
          .plan = plan_batch_norm_backward, .unit = batch_norm_backward)
REFERENCE(native_group_norm, "aten.native_group_norm.default", .plan = plan_group_norm,
          .unit = group_norm)
REFERENCE(native_group_norm_backward, "aten.native_group_norm_backward.default",
          .plan = plan_group_norm_backward, .unit = group_norm_backward)

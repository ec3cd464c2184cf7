/*
 * References of resizing and grid sampling. Positions are rounded as on CUDA, since they decide
 * which pixels are read. A weight is a difference of numbers near 1, so its error is absolute.
 */
#include "reference/reference.h"

enum { NEAREST = 1, LINEAR = 2, CUBIC = 4 }; /* Taps along an axis. */
enum { ZEROS, BORDER, REFLECTION };
enum { OUTSIDE = -1 };

/* The pixels that one position reads along an axis, and their weights with derivatives. */
typedef struct stencil {
  int count;
  int64_t pixel[CUBIC];
  double weight[CUBIC], slope[CUBIC];
} stencil;

static double multiply_add(clops_dtype real, double a, double b, double c) {
  return real == CLOPS_F64 ? fma(a, b, c) : fmaf((float)a, (float)b, (float)c);
}

/* All but the pixels, for a position that is `t` past a whole number. */
static stencil weights_at(int count, double t) {
  double a = -0.75, s = 1 - t;
  if (count == NEAREST)
    return (stencil){count, .weight = {1}};
  if (count == LINEAR)
    return (stencil){count, .weight = {s, t}, .slope = {-1, 1}};
  return (stencil){count,
                   .weight = {a * t * s * s, 1 - (a + 3) * t * t + (a + 2) * t * t * t,
                              1 - (a + 3) * s * s + (a + 2) * s * s * s, a * s * t * t},
                   .slope = {a * s * (s - 2 * t), t * (3 * (a + 2) * t - 2 * (a + 3)),
                             s * (2 * (a + 3) - 3 * (a + 2) * s), a * t * (2 * s - t)}};
}

static void add_weighted(sum_of_terms *sum, double weight, double value) {
  sum->value += weight * value;
  sum->magnitude += fabs(value);
  sum->length++;
}

static double pixel_value(const host_tensor *image, const int64_t *plane, int64_t y, int64_t x) {
  return y == OUTSIDE || x == OUTSIDE ? 0 : REAL_AT(image, plane[0], plane[1], y, x);
}

static const host_tensor *input_of(const reference_call *call) {
  return tensor_argument(call, has_argument(call, "input") ? "input" : "self");
}

static void expect_filtered(reference_call *call, int64_t position, const int64_t *plane,
                            stencil rows, stencil columns) {
  const host_tensor *input = input_of(call);
  sum_of_terms sum = {0};
  for (int i = 0; i < rows.count; i++)
    for (int j = 0; j < columns.count; j++)
      add_weighted(&sum, rows.weight[i] * columns.weight[j],
                   pixel_value(input, plane, rows.pixel[i], columns.pixel[j]));
  if (rows.count == NEAREST)
    expect_exact(call, 0, position, real_number(sum.value));
  else
    expect_sum(call, 0, position, sum);
}

/* Whether a stencil reads a pixel, and if so with what weight in all. */
static bool reads(stencil along, int64_t pixel, double *weight) {
  bool found = false;
  *weight = 0;
  for (int i = 0; i < along.count; i++)
    if (along.pixel[i] == pixel) {
      found = true;
      *weight += along.weight[i];
    }
  return found;
}

/* Resizing. */

typedef struct resizing {
  int taps;
  bool align_corners;
  clops_dtype real;
  extents source, resized;
  double factor[4]; /* By dimension. */
} resizing;

static resizing *resizing_of(reference_call *call) {
  return reference_state(call, sizeof(resizing));
}

static bool plan_sizes(reference_call *call, clops_dtype dtype, extents source) {
  resizing *how = resizing_of(call);
  how->taps = *(const int *)reference_variant(call);
  how->align_corners = has_argument(call, "align_corners") && flag_argument(call, "align_corners");
  how->real = how->taps == NEAREST ? CLOPS_F32 : computing_dtype(dtype);
  how->source = how->resized = source;
  if (!holds_floats(dtype) && (dtype != CLOPS_U8 || how->taps != NEAREST))
    return refuse_call(call, "the dtype must be floating-point");
  clops_ints size = integers_argument(call, "output_size");
  clops_floats factors = {0};
  if (has_argument(call, "scale_factors"))
    factors = value_argument(call, "scale_factors").as.floats;
  if (source.rank != 4 || size.count + factors.count != 2 || size.count == 1)
    return refuse_call(call, "images are resized by two sizes or by two factors");
  for (int dim = 2; dim < 4; dim++) {
    const char *scale = dim == 2 ? "scales_h" : "scales_w";
    how->factor[dim] = has_argument(call, scale) ? real_argument(call, scale) : 0;
    if (factors.count)
      how->factor[dim] = factors.data[dim - 2];
    double wanted =
        factors.count ? (double)source.size[dim] * how->factor[dim] : (double)size.data[dim - 2];
    if (source.size[dim] < 1 || !(wanted >= 1 && wanted < 0x1p53))
      return refuse_call(call, "a size is out of range");
    how->resized.size[dim] = (int64_t)wanted;
  }
  return true;
}

static double ratio(clops_dtype real, int64_t above, int64_t below) {
  return rounded_to(real, rounded_to(real, (double)above) / rounded_to(real, (double)below));
}

static double source_position(const resizing *how, int dim, int64_t pixel) {
  int64_t from = how->source.size[dim], to = how->resized.size[dim];
  if (from == to && (how->taps == NEAREST || extents_equal(&how->source, &how->resized)))
    return (double)pixel;
  if (how->align_corners)
    return to > 1 ? multiply_add(how->real, ratio(how->real, from - 1, to - 1), (double)pixel, 0)
                  : 0;
  double scale = how->factor[dim] > 0 ? 1 / how->factor[dim] : ratio(how->real, from, to);
  if (how->taps == NEAREST)
    return multiply_add(how->real, scale, (double)pixel, 0);
  double position = multiply_add(how->real, scale, (double)pixel + 0.5, -0.5);
  return how->taps == LINEAR ? fmax(position, 0) : position;
}

static stencil resizing_stencil(const resizing *how, int dim, int64_t pixel) {
  double position = source_position(how, dim, pixel), last = (double)how->source.size[dim] - 1;
  stencil found = weights_at(how->taps, position - floor(position));
  for (int i = 0; i < found.count; i++)
    found.pixel[i] = (int64_t)fmin(fmax(floor(position) + i - (found.count == CUBIC), 0), last);
  return found;
}

static bool plan_resize(reference_call *call) {
  const host_tensor *input = input_of(call);
  if (!plan_sizes(call, input->dtype, input->shape))
    return false;
  if (input->shape.size[1] == 0)
    return refuse_call(call, "only the batch may be empty");
  const resizing *how = resizing_of(call);
  declare_result(call, input->dtype, how->resized);
  return split_by_element(call, 0, (int64_t)how->taps * how->taps);
}

static void resized_pixel(reference_call *call, int64_t position) {
  const resizing *how = resizing_of(call);
  int64_t at[4];
  extents_index(&how->resized, position, at);
  expect_filtered(call, position, at, resizing_stencil(how, 2, at[2]),
                  resizing_stencil(how, 3, at[3]));
}

static bool plan_resize_backward(reference_call *call) {
  const host_tensor *gradient = tensor_argument(call, "grad_output");
  extents source;
  if (!extents_from(integers_argument(call, "input_size"), &source))
    return refuse_call(call, "input_size is no shape");
  if (!plan_sizes(call, gradient->dtype, source))
    return false;
  if (!extents_equal(&gradient->shape, &resizing_of(call)->resized))
    return refuse_call(call, "grad_output must have the resized shape");
  declare_result(call, gradient->dtype, source);
  return split_by_element(call, 0, gradient->shape.size[2] + gradient->shape.size[3]);
}

/* On CUDA, the nearest filter's gradient has a rounding of its own. */
static bool flows_back(const resizing *how, int dim, int64_t from, int64_t to, double *weight) {
  if (how->taps != NEAREST || extents_equal(&how->source, &how->resized))
    return reads(resizing_stencil(how, dim, from), to, weight);
  double zoom = how->factor[dim] > 0
                    ? how->factor[dim]
                    : ratio(CLOPS_F32, how->resized.size[dim], how->source.size[dim]);
  *weight = 1;
  return (double)from >= multiply_add(CLOPS_F32, zoom, (double)to, 0) &&
         (double)from < multiply_add(CLOPS_F32, zoom, (double)to + 1, 0);
}

static void source_gradient(reference_call *call, int64_t position) {
  const resizing *how = resizing_of(call);
  const host_tensor *gradient = tensor_argument(call, "grad_output");
  int64_t at[4];
  extents_index(&how->source, position, at);
  sum_of_terms sum = {0};
  double down = 0, across = 0;
  for (int64_t y = 0; y < how->resized.size[2]; y++)
    if (flows_back(how, 2, y, at[2], &down))
      for (int64_t x = 0; x < how->resized.size[3]; x++)
        if (flows_back(how, 3, x, at[3], &across))
          add_weighted(&sum, down * across, pixel_value(gradient, at, y, x));
  expect_sum(call, 0, position, sum);
}

#define RESIZE(taps)                                                                               \
  .plan = plan_resize, .unit = resized_pixel, .variant = &(const int) {                            \
    taps                                                                                           \
  }
#define RESIZE_BACKWARD(taps)                                                                      \
  .plan = plan_resize_backward, .unit = source_gradient, .variant = &(const int) {                 \
    taps                                                                                           \
  }

REFERENCE(upsample_nearest2d, "aten.upsample_nearest2d.vec", RESIZE(NEAREST))
REFERENCE(upsample_bilinear2d, "aten.upsample_bilinear2d.vec", RESIZE(LINEAR))
REFERENCE(upsample_bicubic2d, "aten.upsample_bicubic2d.vec", RESIZE(CUBIC))
REFERENCE(nearest_sized, "aten.upsample_nearest2d.default", RESIZE(NEAREST))
REFERENCE(bilinear_sized, "aten.upsample_bilinear2d.default", RESIZE(LINEAR))
REFERENCE(bicubic_sized, "aten.upsample_bicubic2d.default", RESIZE(CUBIC))
REFERENCE(nearest_backward, "aten.upsample_nearest2d_backward.default", RESIZE_BACKWARD(NEAREST))
REFERENCE(nearest_backward_vec, "aten.upsample_nearest2d_backward.vec", RESIZE_BACKWARD(NEAREST))
REFERENCE(bilinear_backward, "aten.upsample_bilinear2d_backward.default", RESIZE_BACKWARD(LINEAR))
REFERENCE(bilinear_backward_vec, "aten.upsample_bilinear2d_backward.vec", RESIZE_BACKWARD(LINEAR))

/* Grid sampling. */

typedef struct sampling {
  const host_tensor *input, *grid, *gradient; /* The last is NULL in the forward pass. */
  int taps, padding;
  double margin; /* How far the image reaches past the centres of its outer pixels. */
  clops_dtype real;
  extents sampled;
} sampling;

static sampling *sampling_of(reference_call *call) {
  return reference_state(call, sizeof(sampling));
}

static bool plan_sampling(reference_call *call) {
  host_tensor *input = tensor_argument(call, "input"), *grid = tensor_argument(call, "grid");
  const int64_t *image = input->shape.size, *points = grid->shape.size;
  int64_t mode = integer_argument(call, "interpolation_mode");
  int64_t padding = integer_argument(call, "padding_mode");
  if (!holds_floats(input->dtype) || grid->dtype != input->dtype)
    return refuse_call(call, "input and grid must have one floating-point dtype");
  if (input->shape.rank != 4 || grid->shape.rank != 4 || points[0] != image[0] || points[3] != 2 ||
      image[2] == 0 || image[3] == 0)
    return refuse_call(call, "the grid must have pairs of coordinates for each image");
  if (mode < 0 || mode > 2 || padding < ZEROS || padding > REFLECTION)
    return refuse_call(call, "a mode is unknown");
  draw_between(grid, -1.25, 1.25);
  *sampling_of(call) = (sampling){.input = input,
                                  .grid = grid,
                                  .taps = (const int[]){LINEAR, NEAREST, CUBIC}[mode],
                                  .padding = (int)padding,
                                  .margin = flag_argument(call, "align_corners") ? 0 : 0.5,
                                  .real = computing_dtype(input->dtype),
                                  .sampled = EXTENTS(image[0], image[1], points[1], points[2])};
  return true;
}

/* Moves a position into an axis of `size` pixels, and multiplies *slope by its derivative. */
static double pad_position(const sampling *how, double position, double size, double *slope) {
  double span = size - 1 + 2 * how->margin;
  if (how->padding == REFLECTION && span > 0) {
    double distance = rounded_to(how->real, position + how->margin);
    double extra = fmod(fabs(distance), span);
    bool is_odd = fmod(fabs(distance), 2 * span) >= span;
    position = rounded_to(how->real, (is_odd ? span - extra : extra) - how->margin);
    *slope *= (is_odd ? -1 : 1) * (distance < 0 ? -1 : 1);
  }
  if (how->padding == ZEROS || (isnan(position) && how->gradient && how->taps != CUBIC))
    return position;
  *slope *= position > 0 && position < size - 1;
  return fmin(fmax(position, 0), size - 1);
}

/* Along `dim` of the image, for the pixel `at` of the sampled one. */
static stencil grid_stencil(const sampling *how, int dim, const int64_t *at) {
  double size = (double)how->input->shape.size[dim], slope = (size - 1) / 2 + how->margin;
  double from_edge = rounded_to(how->real, REAL_AT(how->grid, at[0], at[2], at[3], 3 - dim) + 1);
  double position = multiply_add(how->real, from_edge, slope, -how->margin), ignored = 0;
  if (how->taps != CUBIC) {
    position = pad_position(how, position, size, &slope);
    position = isfinite(position) ? position : -100;
  }
  double whole = how->taps == NEAREST ? nearbyint(position) : floor(position);
  stencil found = weights_at(how->taps, position - whole);
  for (int i = 0; i < found.count; i++) {
    double pixel = whole + i;
    if (how->taps == CUBIC)
      pixel = pad_position(how, rounded_to(how->real, pixel - 1), size, &ignored);
    found.pixel[i] = pixel >= 0 && pixel < size ? (int64_t)pixel : OUTSIDE;
    found.slope[i] *= slope;
  }
  return found;
}

static bool plan_grid_sample(reference_call *call) {
  if (!plan_sampling(call))
    return false;
  const sampling *how = sampling_of(call);
  declare_result(call, how->input->dtype, how->sampled);
  return split_by_element(call, 0, (int64_t)how->taps * how->taps);
}

static void sampled_pixel(reference_call *call, int64_t position) {
  const sampling *how = sampling_of(call);
  int64_t at[4];
  extents_index(&how->sampled, position, at);
  expect_filtered(call, position, at, grid_stencil(how, 2, at), grid_stencil(how, 3, at));
}

/* The units are the grid's coordinates, and then the input's elements if they have a gradient. */
static bool plan_grid_sample_backward(reference_call *call) {
  if (!plan_sampling(call))
    return false;
  sampling *how = sampling_of(call);
  how->gradient = tensor_argument(call, "grad_output");
  clops_ints mask = integers_argument(call, "output_mask");
  if (mask.count != 2 || how->gradient->dtype != how->input->dtype ||
      !extents_equal(&how->gradient->shape, &how->sampled))
    return refuse_call(call, "grad_output must be like the output, and the mask a pair");
  int64_t units = how->grid->count, cost = how->sampled.size[1] * how->taps * how->taps;
  if (mask.data[0]) {
    declare_result(call, how->input->dtype, how->input->shape);
    units += how->input->count;
    cost += extents_product(&how->sampled, 2, 4);
  } else {
    declare_absent(call);
  }
  declare_result(call, how->grid->dtype, how->grid->shape);
  return split_into(call, EXTENTS(units), cost);
}

static sum_of_terms coordinate_gradient(const sampling *how, int64_t position) {
  int64_t point[4];
  extents_index(&how->grid->shape, position, point);
  int64_t at[4] = {point[0], 0, point[1], point[2]};
  stencil rows = grid_stencil(how, 2, at), columns = grid_stencil(how, 3, at);
  sum_of_terms sum = {0};
  for (; at[1] < how->sampled.size[1] && how->taps != NEAREST; at[1]++)
    for (int i = 0; i < rows.count; i++)
      for (int j = 0; j < columns.count; j++)
        add_weighted(
            &sum, point[3] ? rows.slope[i] * columns.weight[j] : rows.weight[i] * columns.slope[j],
            real_at_index(how->gradient, at) *
                pixel_value(how->input, at, rows.pixel[i], columns.pixel[j]));
  sum.magnitude *= (double)how->input->shape.size[3 - point[3]] / 2; /* As the slopes are. */
  return sum;
}

static sum_of_terms pixel_gradient(const sampling *how, int64_t position) {
  int64_t pixel[4];
  extents_index(&how->input->shape, position, pixel);
  sum_of_terms sum = {0};
  double down = 0, across = 0;
  for (int64_t at[4] = {pixel[0], pixel[1]}; at[2] < how->sampled.size[2]; at[2]++)
    for (at[3] = 0; at[3] < how->sampled.size[3]; at[3]++)
      if (reads(grid_stencil(how, 2, at), pixel[2], &down) &&
          reads(grid_stencil(how, 3, at), pixel[3], &across))
        add_weighted(&sum, down * across, real_at_index(how->gradient, at));
  return sum;
}

static void sampling_gradient(reference_call *call, int64_t unit) {
  const sampling *how = sampling_of(call);
  if (unit < how->grid->count)
    expect_sum(call, 1, unit, coordinate_gradient(how, unit));
  else
    expect_sum(call, 0, unit - how->grid->count, pixel_gradient(how, unit - how->grid->count));
}

REFERENCE(grid_sampler_2d, "aten.grid_sampler_2d.default", .plan = plan_grid_sample,
          .unit = sampled_pixel)
REFERENCE(grid_sampler_2d_backward, "aten.grid_sampler_2d_backward.default",
          .plan = plan_grid_sample_backward, .unit = sampling_gradient)

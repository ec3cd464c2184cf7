/* References of pooling and its gradients. */
#include "reference/reference.h"

typedef struct side {
  int64_t input, output, kernel, stride, padding, dilation;
} side;

typedef struct pool {
  side sides[2];
  bool is_adaptive, counts_padding;
  int64_t divisor;
  extents pooled;
  host_tensor *self, *gradient, *indices;
} pool;

/* The taps first, first + dilation, ... below `end`. `counted` is their part in the divisor. */
typedef struct window {
  int64_t first, end, counted;
} window;

static pool *pool_of(reference_call *call) {
  return reference_state(call, sizeof(pool));
}

static window window_of(const pool *job, int dim, int64_t nth) {
  side along = job->sides[dim];
  if (job->is_adaptive) {
    int64_t first = nth * along.input / along.output;
    int64_t end = ((nth + 1) * along.input + along.output - 1) / along.output;
    return (window){first, end, end - first};
  }
  int64_t first = nth * along.stride - along.padding;
  int64_t end = first + (along.kernel - 1) * along.dilation + 1;
  if (end > along.input + along.padding)
    end = along.input + along.padding;
  int64_t padded = end - first;
  while (first < 0)
    first += along.dilation;
  if (end > along.input)
    end = along.input;
  return (window){first, end, job->counts_padding ? padded : end - first};
}

static bool has_tap(const pool *job, int dim, window taps, int64_t at) {
  return at >= taps.first && at < taps.end && (at - taps.first) % job->sides[dim].dilation == 0;
}

static double divisor_of(const pool *job, window rows, window columns) {
  return job->divisor ? (double)job->divisor : (double)rows.counted * (double)columns.counted;
}

static bool read_pair(reference_call *call, const char *name, int dim, int64_t least,
                      int64_t *value) {
  clops_ints list = integers_argument(call, name);
  if (list.count != 1 && list.count != 2)
    return false;
  *value = list.data[list.count == 1 ? 0 : dim];
  return *value >= least && *value <= INT32_MAX;
}

static bool read_window(reference_call *call, int dim, side *along) {
  bool has_stride = integers_argument(call, "stride").count > 0;
  if (!read_pair(call, "kernel_size", dim, 1, &along->kernel) ||
      !read_pair(call, has_stride ? "stride" : "kernel_size", dim, 1, &along->stride) ||
      !read_pair(call, "padding", dim, 0, &along->padding) ||
      (has_argument(call, "dilation") && !read_pair(call, "dilation", dim, 1, &along->dilation)))
    return refuse_call(call, "the window's arguments are out of range");
  if (2 * along->padding > along->kernel)
    return refuse_call(call, "the padding is over half the window");
  int64_t room = along->input + 2 * along->padding - (along->kernel - 1) * along->dilation - 1;
  double steps = (double)room / (double)along->stride;
  along->output = 1 + (int64_t)(flag_argument(call, "ceil_mode") ? ceil(steps) : floor(steps));
  if ((along->output - 1) * along->stride >= along->input + along->padding &&
      flag_argument(call, "ceil_mode"))
    along->output--;
  return along->output > 0 || refuse_call(call, "the window is larger than the input");
}

static bool read_output_size(reference_call *call, const pool *job, int dim, side *along) {
  if (!job->gradient)
    return read_pair(call, "output_size", dim, 0, &along->output) ||
           refuse_call(call, "output_size must be two sizes");
  const extents *shape = &job->gradient->shape;
  if (shape->rank != job->self->shape.rank || extents_product(shape, 1, shape->rank) == 0)
    return refuse_call(call, "grad_output has another rank than self, or empty planes");
  along->output = shape->size[shape->rank - 2 + dim];
  return true;
}

static bool read_pool(reference_call *call) {
  pool *job = pool_of(call);
  job->self = tensor_argument(call, "self");
  job->gradient = tensor_argument(call, "grad_output");
  job->indices = tensor_argument(call, "indices");
  job->is_adaptive = !has_argument(call, "kernel_size");
  job->counts_padding = flag_argument(call, "count_include_pad");
  job->divisor = integer_argument(call, "divisor_override");
  job->pooled = job->self->shape;
  int rank = job->pooled.rank;
  if (holds_integers(job->self->dtype) || (rank != 3 && rank != 4))
    return refuse_call(call, "self must hold floats in 3 or 4 dimensions");
  if (extents_product(&job->pooled, job->is_adaptive ? rank - 2 : rank - 3, rank) == 0)
    return refuse_call(call, "only the batch may be empty");
  if (has_argument(call, "divisor_override") && job->divisor == 0)
    return refuse_call(call, "the divisor is 0");
  for (int dim = 0; dim < 2; dim++) {
    side *along = &job->sides[dim];
    *along = (side){.input = job->pooled.size[rank - 2 + dim], .dilation = 1};
    if (!(job->is_adaptive ? read_output_size(call, job, dim, along)
                           : read_window(call, dim, along)))
      return false;
    job->pooled.size[rank - 2 + dim] = along->output;
  }
  return true;
}

static int64_t window_cost(const pool *job) {
  int64_t cost = 1;
  for (const side *along = job->sides; along < job->sides + 2; along++)
    cost *= job->is_adaptive ? along->input / (along->output + 1) + 2 : along->kernel;
  return cost;
}

/* Where an element of the pooled tensor comes from. */
typedef struct source {
  int64_t plane_start;
  window rows, columns;
} source;

static source source_of(const pool *job, int64_t position) {
  int64_t height = job->sides[0].output, width = job->sides[1].output;
  return (source){position / width / height * job->sides[0].input * job->sides[1].input,
                  window_of(job, 0, position / width % height),
                  window_of(job, 1, position % width)};
}

static bool plan_average(reference_call *call) {
  const pool *job = pool_of(call);
  return read_pool(call) &&
         split_by_element(call, declare_result(call, job->self->dtype, job->pooled),
                          window_cost(job));
}

static void average(reference_call *call, int64_t position) {
  const pool *job = pool_of(call);
  source from = source_of(job, position);
  sum_of_terms sum = {0};
  for (int64_t y = from.rows.first; y < from.rows.end; y++)
    for (int64_t x = from.columns.first; x < from.columns.end; x++)
      add_term(&sum, real_at(job->self, from.plane_start + y * job->sides[1].input + x));
  expect_sum(call, 0, position, scaled_sum(sum, 1 / divisor_of(job, from.rows, from.columns)));
}

static bool plan_maximum(reference_call *call) {
  if (!plan_average(call))
    return false;
  declare_result(call, CLOPS_I64, pool_of(call)->pooled);
  return true;
}

static void maximum(reference_call *call, int64_t position) {
  const pool *job = pool_of(call);
  source from = source_of(job, position);
  int64_t width = job->sides[1].input, index = from.rows.first * width + from.columns.first;
  double best = -INFINITY;
  for (int64_t y = from.rows.first; y < from.rows.end; y += job->sides[0].dilation)
    for (int64_t x = from.columns.first; x < from.columns.end; x += job->sides[1].dilation) {
      double value = real_at(job->self, from.plane_start + y * width + x);
      if (value > best || isnan(value)) {
        best = value;
        index = y * width + x;
      }
    }
  expect_exact(call, 0, position, real_number(best));
  expect_integer(call, 1, position, index);
}

static int64_t draw_tap(const pool *job, int dim, window taps, int64_t counter) {
  int64_t step = job->sides[dim].dilation, count = (taps.end - taps.first + step - 1) / step;
  return count > 0 ? taps.first + step * seeded_choice(job->indices, counter, count) : 0;
}

/* Each index names a tap of its own window, as those of the forward pass do. */
static void draw_indices(const pool *job) {
  int64_t position = 0;
  while (position < job->indices->count) {
    window rows = source_of(job, position).rows;
    for (int64_t column = 0; column < job->sides[1].output; column++, position++) {
      int64_t y = draw_tap(job, 0, rows, 2 * position);
      int64_t x = draw_tap(job, 1, window_of(job, 1, column), 2 * position + 1);
      draw_element(job->indices, position, integer_number(y * job->sides[1].input + x));
    }
  }
}

static bool check_indices(reference_call *call, const pool *job) {
  if (job->indices->dtype != CLOPS_I64 || !extents_equal(&job->indices->shape, &job->pooled))
    return refuse_call(call, "indices must be i64, of the pooled shape");
  if (!job->indices->is_given) {
    draw_indices(job);
    return true;
  }
  for (int64_t position = 0; position < job->indices->count; position++) {
    int64_t index = integer_at(job->indices, position);
    if (index < 0 || index >= job->sides[0].input * job->sides[1].input)
      return refuse_call(call, "an index lies outside the plane");
  }
  return true;
}

static bool plan_gradient(reference_call *call) {
  const pool *job = pool_of(call);
  if (!read_pool(call))
    return false;
  if (job->gradient->dtype != job->self->dtype ||
      !extents_equal(&job->gradient->shape, &job->pooled))
    return refuse_call(call, "grad_output must have the dtype of self, and the pooled shape");
  if (job->indices && !check_indices(call, job))
    return false;
  int64_t cost = job->sides[0].output + job->sides[1].output + window_cost(job);
  return split_by_element(call, declare_result(call, job->self->dtype, job->self->shape), cost);
}

/* Tries every window of the plane. */
static void gradient(reference_call *call, int64_t position) {
  const pool *job = pool_of(call);
  side down = job->sides[0], across = job->sides[1];
  int64_t plane = position / across.input / down.input;
  int64_t y = position / across.input % down.input, x = position % across.input;
  sum_of_terms sum = {0};
  for (int64_t row = 0; row < down.output; row++) {
    window rows = window_of(job, 0, row);
    for (int64_t column = 0; has_tap(job, 0, rows, y) && column < across.output; column++) {
      window columns = window_of(job, 1, column);
      int64_t from = (plane * down.output + row) * across.output + column;
      if (!has_tap(job, 1, columns, x))
        continue;
      if (!job->indices)
        add_term(&sum, real_at(job->gradient, from) / divisor_of(job, rows, columns));
      else if (integer_at(job->indices, from) == y * across.input + x)
        add_term(&sum, real_at(job->gradient, from));
    }
  }
  expect_sum(call, 0, position, sum);
}

REFERENCE(avg_pool2d, "aten.avg_pool2d.default", .plan = plan_average, .unit = average)
REFERENCE(avg_pool2d_backward, "aten.avg_pool2d_backward.default", .plan = plan_gradient,
          .unit = gradient)
REFERENCE(max_pool2d, "aten.max_pool2d_with_indices.default", .plan = plan_maximum, .unit = maximum)
REFERENCE(max_pool2d_backward, "aten.max_pool2d_with_indices_backward.default",
          .plan = plan_gradient, .unit = gradient)
REFERENCE(adaptive_avg_pool2d, "aten._adaptive_avg_pool2d.default", .plan = plan_average,
          .unit = average)
REFERENCE(adaptive_avg_pool2d_backward, "aten._adaptive_avg_pool2d_backward.default",
          .plan = plan_gradient, .unit = gradient)
REFERENCE(adaptive_max_pool2d, "aten.adaptive_max_pool2d.default", .plan = plan_maximum,
          .unit = maximum)
REFERENCE(adaptive_max_pool2d_backward, "aten.adaptive_max_pool2d_backward.default",
          .plan = plan_gradient, .unit = gradient)

/* Average and maximum pooling, and their gradients. */
#include "dispatch/operator.h"
#include "engines/window/window.h"

typedef struct window_arguments {
  clops_ints kernel_size, stride, padding, dilation;
  bool ceil_mode;
} window_arguments;

/* Refuses another rank than 3 or 4, and an empty dimension among the last `filled`. */
static clops_status check_planes(const char *name, const clops_tensor *tensor, int filled) {
  REQUIRE(tensor->rank == 3 || tensor->rank == 4,
          "%s must have 3 or 4 dimensions, but has shape %s", name, SHAPE_TEXT(tensor));
  for (int dim = tensor->rank - filled; dim < tensor->rank; dim++)
    REQUIRE(tensor->shape[dim] > 0, "dimension %d of %s must not be empty, but the shape is %s",
            dim, name, SHAPE_TEXT(tensor));
  return CLOPS_OK;
}

/* `side` is 0 for the height and 1 for the width. */
static clops_status read_side(const char *name, clops_ints list, int side, int64_t least,
                              int64_t *value) {
  REQUIRE(list.count == 1 || list.count == 2, "%s must hold one or two numbers, but is %s", name,
          INTS_TEXT(list.data, list.count));
  *value = list.data[list.count == 2 ? side : 0];
  REQUIRE(*value >= least && *value <= INT32_MAX,
          "%s must lie between %" PRId64 " and 2147483647, but is %s", name, least,
          INTS_TEXT(list.data, list.count));
  return CLOPS_OK;
}

static clops_status read_axis(const clops_tensor *self, const window_arguments *given, int side,
                              window_axis *along) {
  TRY(read_side("kernel_size", given->kernel_size, side, 1, &along->taps));
  along->stride = along->taps;
  if (given->stride.count > 0)
    TRY(read_side("stride", given->stride, side, 1, &along->stride));
  TRY(read_side("padding", given->padding, side, 0, &along->padding));
  TRY(read_side("dilation", given->dilation, side, 1, &along->dilation));
  REQUIRE(along->padding <= along->taps / 2,
          "padding %" PRId64 " is more than half of kernel_size %" PRId64, along->padding,
          along->taps);

  along->input = self->shape[self->rank - 2 + side];
  int64_t extent = (along->taps - 1) * along->dilation + 1;
  int64_t travel = along->input + 2 * along->padding - extent;
  travel += given->ceil_mode ? along->stride - 1 : 0;
  REQUIRE(travel >= 0, "a window of %" PRId64 " with padding %" PRId64 " does not fit self, %s",
          extent, along->padding, SHAPE_TEXT(self));
  along->output = travel / along->stride + 1;
  /* No window may start in the padding at the end. */
  if (given->ceil_mode && (along->output - 1) * along->stride >= along->input + along->padding)
    along->output--;
  return CLOPS_OK;
}

static clops_status read_windows(const clops_tensor *self, window_arguments given, pooling *job) {
  TRY(check_planes("self", self, 3));
  TRY(read_axis(self, &given, 0, &job->rows));
  return read_axis(self, &given, 1, &job->columns);
}

static clops_status read_divisor(clops_value divisor_override, pooling *job) {
  job->divisor = divisor_override.as.integer;
  REQUIRE(divisor_override.kind == CLOPS_KIND_NONE || job->divisor != 0,
          "divisor_override must not be 0");
  return CLOPS_OK;
}

static clops_status read_adaptive_axis(int64_t input, int64_t output, window_axis *along) {
  int64_t product = 0; /* Kernels multiply the two sizes. */
  REQUIRE(output >= 0 && output < INT64_MAX &&
              multiply_add_fits(input + 1, output + 1, 0, &product),
          "a size of %" PRId64 " cannot be pooled to %" PRId64, input, output);
  *along = (window_axis){.input = input, .output = output, .taps = 1, .stride = 1, .dilation = 1};
  return CLOPS_OK;
}

static clops_status read_adaptive(const clops_tensor *self, const int64_t *sizes, pooling *job) {
  job->is_adaptive = true;
  TRY(check_planes("self", self, 2));
  TRY(read_adaptive_axis(self->shape[self->rank - 2], sizes[0], &job->rows));
  return read_adaptive_axis(self->shape[self->rank - 1], sizes[1], &job->columns);
}

static clops_status read_output_size(const clops_tensor *self, clops_ints output_size,
                                     pooling *job) {
  REQUIRE(output_size.count == 1 || output_size.count == 2,
          "output_size must hold one or two numbers, but is %s",
          INTS_TEXT(output_size.data, output_size.count));
  int64_t sizes[] = {output_size.data[0], output_size.data[output_size.count - 1]};
  return read_adaptive(self, sizes, job);
}

static clops_tensor pooled_layout(const clops_tensor *self, const pooling *job, clops_dtype dtype) {
  clops_tensor pooled = *self;
  pooled.shape[self->rank - 2] = job->rows.output;
  pooled.shape[self->rank - 1] = job->columns.output;
  return layout_in_format(dtype, shape_of(&pooled), suggested_format(self));
}

static clops_status pool_forward(op_call *call, pooling *job, const clops_tensor *self,
                                 clops_tensor *out) {
  TRY(call_result(call, out, pooled_layout(self, job, self->dtype)));
  job->source = *self;
  job->result = *out;
  return window_pool(call, *job);
}

static clops_status pool_backward(op_call *call, pooling *job, const clops_tensor *grad_output,
                                  const clops_tensor *self, clops_tensor *grad_input) {
  clops_tensor pooled = pooled_layout(self, job, self->dtype);
  TRY(check_dtype("grad_output", grad_output, self->dtype));
  TRY(check_shape("grad_output", grad_output, shape_of(&pooled)));
  TRY(call_result(call, grad_input,
                  layout_in_format(self->dtype, shape_of(self), suggested_format(self))));
  job->is_backward = true;
  job->source = *grad_output;
  job->result = *grad_input;
  return window_pool(call, *job);
}

OPERATOR(avg_pool2d, "aten.avg_pool2d.default", FLOATS, (TENSOR, self), (INTS, kernel_size),
         (INTS, stride, NO_INTS), (INTS, padding, INTS(0, 0)), (BOOL, ceil_mode, BOOL(false)),
         (BOOL, count_include_pad, BOOL(true)), (INT_OR_NONE, divisor_override, NONE),
         (RESULT, out)) {
  pooling job = {.counts_padding = count_include_pad};
  window_arguments given = {kernel_size, stride, padding, CLOPS_INTS(1), ceil_mode};
  TRY(read_windows(self, given, &job));
  TRY(read_divisor(divisor_override, &job));
  return pool_forward(call, &job, self, out);
}

OPERATOR(avg_pool2d_backward, "aten.avg_pool2d_backward.default", FLOATS, (TENSOR, grad_output),
         (TENSOR, self), (INTS, kernel_size), (INTS, stride), (INTS, padding), (BOOL, ceil_mode),
         (BOOL, count_include_pad), (INT_OR_NONE, divisor_override), (RESULT, grad_input)) {
  pooling job = {.counts_padding = count_include_pad};
  window_arguments given = {kernel_size, stride, padding, CLOPS_INTS(1), ceil_mode};
  TRY(read_windows(self, given, &job));
  TRY(read_divisor(divisor_override, &job));
  return pool_backward(call, &job, grad_output, self, grad_input);
}

OPERATOR(max_pool2d_with_indices, "aten.max_pool2d_with_indices.default", FLOATS, (TENSOR, self),
         (INTS, kernel_size), (INTS, stride, NO_INTS), (INTS, padding, INTS(0, 0)),
         (INTS, dilation, INTS(1, 1)), (BOOL, ceil_mode, BOOL(false)), (RESULT, out),
         (RESULT, indices)) {
  pooling job = {0};
  TRY(read_windows(self, (window_arguments){kernel_size, stride, padding, dilation, ceil_mode},
                   &job));
  TRY(call_result(call, indices, pooled_layout(self, &job, CLOPS_I64)));
  job.indices = *indices;
  return pool_forward(call, &job, self, out);
}

OPERATOR(max_pool2d_with_indices_backward, "aten.max_pool2d_with_indices_backward.default", FLOATS,
         (TENSOR, grad_output), (TENSOR, self), (INTS, kernel_size), (INTS, stride),
         (INTS, padding), (INTS, dilation), (BOOL, ceil_mode), (INDICES, indices),
         (RESULT, grad_input)) {
  pooling job = {.indices = *indices};
  TRY(read_windows(self, (window_arguments){kernel_size, stride, padding, dilation, ceil_mode},
                   &job));
  TRY(check_dtype("indices", indices, CLOPS_I64));
  TRY(check_shape("indices", indices, shape_of(grad_output)));
  return pool_backward(call, &job, grad_output, self, grad_input);
}

OPERATOR(adaptive_avg_pool2d, "aten._adaptive_avg_pool2d.default", FLOATS, (TENSOR, self),
         (INTS, output_size), (RESULT, out)) {
  pooling job = {0};
  TRY(read_output_size(self, output_size, &job));
  return pool_forward(call, &job, self, out);
}

OPERATOR(adaptive_avg_pool2d_backward, "aten._adaptive_avg_pool2d_backward.default", FLOATS,
         (TENSOR, grad_output), (TENSOR, self), (RESULT, grad_input)) {
  pooling job = {0};
  TRY(check_planes("grad_output", grad_output, grad_output->rank - 1));
  TRY(read_adaptive(self, &grad_output->shape[grad_output->rank - 2], &job));
  return pool_backward(call, &job, grad_output, self, grad_input);
}

OPERATOR(adaptive_max_pool2d, "aten.adaptive_max_pool2d.default", FLOATS, (TENSOR, self),
         (INTS, output_size), (RESULT, out), (RESULT, indices)) {
  pooling job = {0};
  TRY(read_output_size(self, output_size, &job));
  TRY(call_result(call, indices, pooled_layout(self, &job, CLOPS_I64)));
  job.indices = *indices;
  return pool_forward(call, &job, self, out);
}

OPERATOR(adaptive_max_pool2d_backward, "aten.adaptive_max_pool2d_backward.default", FLOATS,
         (TENSOR, grad_output), (TENSOR, self), (INDICES, indices), (RESULT, grad_input)) {
  pooling job = {.indices = *indices};
  TRY(check_planes("grad_output", grad_output, grad_output->rank - 1));
  TRY(read_adaptive(self, &grad_output->shape[grad_output->rank - 2], &job));
  TRY(check_dtype("indices", indices, CLOPS_I64));
  TRY(check_shape("indices", indices, shape_of(grad_output)));
  return pool_backward(call, &job, grad_output, self, grad_input);
}

/* Planning the kernels over bags of rows. */
#include "engines/bag/bag.h"

#include "bag/shape.h"
#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(bag_group, 256, 32, 32, 512);
/* Rows that a work-item has in flight, unless the bags are short. */
TUNABLE(bag_batch, 4, 2, 1, 8);
/* Bags are cut into slices until each compute unit has about this many work-items. */
TUNABLE(bag_wave, 1024, 32, 1, 1 << 20);
POWER_OF_TWO_TUNABLE(bag_dot_team, 4, 2, 1, 32);
TUNABLE(bag_dot_steps, 3, 1, 1, 4);
POWER_OF_TWO_TUNABLE(bag_invert_group, 512, 32, 32, 1024);
TUNABLE(bag_invert_batch, 8, 1, 1, 8);

enum { VECTOR_BYTES = 16, SHORT_BAG = 2, LEAST_WIDTH = 2 };

static row_strides strides_of(const clops_tensor *matrix) {
  return matrix ? (row_strides){matrix->stride[0], matrix->stride[1]} : (row_strides){0, 0};
}

static int64_t stride_of(const clops_tensor *vector) {
  return vector ? vector->stride[0] : 0;
}

static int common_width(const clops_tensor *a, const clops_tensor *b) {
  return vector_width(a, vector_width(b, VECTOR_BYTES / dtype_size(a->dtype)));
}

/* Slices fill the device where there are few bags, as long as each has a batch of rows. */
static int choose_slice_bits(const op_call *call, int group, int64_t units, int64_t length) {
  int64_t wanted = smaller(compute_units(call) * TUNED(call, bag_wave) / units,
                           2 * length / TUNED(call, bag_batch));
  int bits = 0;
  while (2 << bits <= smaller(wanted, group / LEAST_WIDTH))
    bits++;
  return bits;
}

clops_status bag_sum(op_call *call, const bag_sums *job) {
  const clops_tensor *table = job->entries.table, *indices = job->entries.indices, *out = job->out;
  if (element_count(out) == 0)
    return CLOPS_OK;
  int vector = common_width(table, out), group = group_size(call, TUNED(call, bag_group));
  int64_t units = element_count(out) / vector, length = indices->shape[0] / out->shape[0];
  bag_shape shape = {.rows = table->shape[0],
                     .padding = job->entries.padding,
                     .bags = out->shape[0],
                     .offsets = job->offsets->shape[0],
                     .entries = indices->shape[0],
                     .vectors = divisor_of(out->shape[1] / vector),
                     .table = strides_of(table),
                     .out = strides_of(out),
                     .winners = strides_of(job->winners),
                     .indices_stride = stride_of(indices),
                     .offsets_stride = stride_of(job->offsets),
                     .weights_stride = stride_of(job->weights),
                     .bag_of_stride = stride_of(job->bag_of),
                     .sizes_stride = stride_of(job->sizes),
                     .slice_bits =
                         job->mode == BAG_MAX ? 0 : choose_slice_bits(call, group, units, length),
                     .averages = job->mode == BAG_MEAN};

  launch kernel;
  launch_begin(&kernel, call, "bag/sum", group);
  define_dtype(&kernel, "T", table->dtype);
  define_dtype(&kernel, "INDEX", indices->dtype);
  define_number(&kernel, "VECTOR", vector);
  define_number(&kernel, "BATCH", length < SHORT_BAG ? SHORT_BAG : TUNED(call, bag_batch));
  define_number(&kernel, "SLICED", shape.slice_bits > 0);
  define_number(&kernel, "WEIGHTED", job->weights != NULL);
  define_number(&kernel, "MAXIMUM", job->mode == BAG_MAX);
  const clops_tensor *tensors[] = {table, indices,     job->offsets, job->weights,
                                   out,   job->bag_of, job->sizes,   job->winners};
  for (size_t i = 0; i < COUNT_OF(tensors); i++)
    pass_tensor(&kernel, tensors[i]);
  PASS(&kernel, shape);
  pass_fault(&kernel);
  return launch_run(&kernel, divide_up(units, group >> shape.slice_bits));
}

clops_status bag_dot(op_call *call, const bag_entries *entries, const clops_tensor *grad,
                     const clops_tensor *bag_of, const clops_tensor *out) {
  const clops_tensor *table = entries->table, *indices = entries->indices;
  int vector = common_width(table, grad), team = group_size(call, TUNED(call, bag_dot_team));
  dot_shape shape = {.rows = table->shape[0],
                     .padding = entries->padding,
                     .bags = grad->shape[0],
                     .entries = indices->shape[0],
                     .vectors = table->shape[1] / vector,
                     .table = strides_of(table),
                     .grad = strides_of(grad),
                     .indices_stride = stride_of(indices),
                     .bag_of_stride = stride_of(bag_of),
                     .out_stride = stride_of(out)};
  launch kernel;
  launch_begin(&kernel, call, "bag/dot", group_size(call, TUNED(call, bag_group)));
  define_dtype(&kernel, "T", table->dtype);
  define_dtype(&kernel, "INDEX", indices->dtype);
  define_number(&kernel, "VECTOR", vector);
  define_number(&kernel, "TEAM", team);
  define_number(&kernel, "STEPS", TUNED(call, bag_dot_steps));
  const clops_tensor *tensors[] = {table, grad, indices, bag_of, out};
  for (size_t i = 0; i < COUNT_OF(tensors); i++)
    pass_tensor(&kernel, tensors[i]);
  PASS(&kernel, shape);
  pass_fault(&kernel);
  return launch_run(&kernel, divide_up(shape.entries, kernel.group / team));
}

/* Each group reads all the indices, and each row its group's: the square root balances the two. */
static int64_t choose_rows_each(const op_call *call, int64_t rows) {
  int64_t groups = compute_units(call);
  while (rows / groups > 4 * groups)
    groups *= 2;
  return divide_up(rows, groups);
}

clops_status bag_invert(op_call *call, const clops_tensor *indices, int64_t rows, int64_t padding,
                        clops_tensor *positions, clops_tensor *offsets) {
  int64_t count = element_count(indices), rows_each = choose_rows_each(call, rows);
  clops_tensor merged = *indices, found;
  merge_dimensions(&merged, 1);
  TRY(call_scratch(call, CLOPS_I64, count, positions));
  TRY(call_scratch(call, CLOPS_I64, rows + 1, offsets));
  TRY(call_scratch(call, CLOPS_I64, 2 * count, &found));
  launch kernel;
  launch_begin(&kernel, call, "bag/invert", group_size(call, TUNED(call, bag_invert_group)));
  define_dtype(&kernel, "INDEX", indices->dtype);
  define_number(&kernel, "RANK", merged.rank);
  define_number(&kernel, "BATCH", TUNED(call, bag_invert_batch));
  pass_tensor(&kernel, &merged);
  pass_walk(&kernel, &merged);
  pass_long(&kernel, count);
  pass_long(&kernel, rows);
  pass_long(&kernel, padding);
  pass_long(&kernel, rows_each);
  pass_tensor(&kernel, positions);
  pass_tensor(&kernel, offsets);
  pass_tensor(&kernel, &found);
  pass_fault(&kernel);
  return launch_run(&kernel, divide_up(rows, rows_each));
}

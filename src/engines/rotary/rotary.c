/* Planning a rotary embedding. */
#include "engines/rotary/rotary.h"

#include "engines/map/copy.h"
#include "rotary/shape.h"
#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(rotary_group, 256, 256, 32, 1024);

enum { VECTOR_BYTES = 16, COLUMN = 3 };

static clops_tensor columns_of(clops_tensor heads, int64_t first, int64_t count) {
  heads.offset += first * heads.stride[COLUMN];
  heads.shape[COLUMN] = count;
  return heads;
}

static rotary_strides strides_of_heads(const clops_tensor *heads) {
  const int64_t *stride = heads->stride;
  return (rotary_strides){stride[0], stride[1], stride[2], stride[COLUMN]};
}

static rotary_strides strides_of_table(const clops_tensor *table) {
  const int64_t *last = table->stride + table->rank - 1;
  return (rotary_strides){table->rank == 3 ? table->stride[0] : 0, last[-1], 0, last[0]};
}

static clops_status rotate(op_call *call, const rotation *job, int64_t pairs) {
  const clops_tensor *positions = job->positions;
  clops_tensor views[] = {columns_of(job->x, 0, pairs), columns_of(job->out, 0, pairs),
                          job->cosines, job->sines};
  int vector = VECTOR_BYTES / dtype_size(job->x.dtype);
  for (size_t i = 0; i < COUNT_OF(views); i++)
    vector = vector_width(&views[i], vector);
  rotary_shape shape = {.total = element_count(views) / vector,
                        .pairs = pairs,
                        .rows = job->cosines.shape[0],
                        .vectors = divisor_of(pairs / vector),
                        .heads = divisor_of(job->x.shape[2]),
                        .tokens = divisor_of(job->x.shape[1]),
                        .x = strides_of_heads(&job->x),
                        .out = strides_of_heads(&job->out),
                        .cosines = strides_of_table(&job->cosines),
                        .sines = strides_of_table(&job->sines)};
  if (positions)
    shape.positions =
        (rotary_strides){.batch = positions->stride[0], .token = positions->stride[1]};

  launch kernel;
  launch_begin(&kernel, call, "rotary/rotate", group_size(call, TUNED(call, rotary_group)));
  define_dtype(&kernel, "T", job->x.dtype);
  define_dtype(&kernel, "INDEX", positions ? positions->dtype : CLOPS_I64);
  define_number(&kernel, "LOOKS_UP", positions != NULL);
  define_number(&kernel, "INTERLEAVED", job->interleaved);
  define_number(&kernel, "VECTOR", vector);
  const clops_tensor *tensors[] = {&job->x, &job->cosines, &job->sines, positions, &job->out};
  for (size_t i = 0; i < COUNT_OF(tensors); i++)
    pass_tensor(&kernel, tensors[i]);
  PASS(&kernel, shape);
  pass_fault(&kernel);
  return launch_run(&kernel, divide_up(shape.total, kernel.group));
}

clops_status rotary_run(op_call *call, const rotation *job) {
  if (element_count(&job->x) == 0)
    return CLOPS_OK;
  int64_t turned = 2 * job->cosines.shape[job->cosines.rank - 1];
  int64_t kept = job->x.shape[COLUMN] - turned;
  TRY(rotate(call, job, turned / 2));
  bool is_in_place =
      job->x.buffer && job->x.buffer == job->out.buffer && job->x.offset == job->out.offset;
  if (kept == 0 || is_in_place)
    return CLOPS_OK;
  clops_tensor from = columns_of(job->x, turned, kept), to = columns_of(job->out, turned, kept);
  return copy_tensor(call, &from, &to);
}

/* Planning a pointwise kernel: the order of the loop, and the way each operand is accessed. */
#include "engines/map/map.h"

#include "map/access.h"
#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(map_group, 256, 256, 32, 1024);
/* What a work-item has in flight, of its widest operand. */
POWER_OF_TWO_TUNABLE(map_item_bytes, 16, 16, 16, 128);
/* The widest vector of the flat kernel. On a CPU it spreads the cost of finding its place. */
POWER_OF_TWO_TUNABLE(map_vector_bytes, 16, 32, 16, 64);
POWER_OF_TWO_TUNABLE(map_tile_group, 256, 64, 32, 256);
/* The most vectors of a tile that a work-item loads before it stores. */
POWER_OF_TWO_TUNABLE(map_tile_batch, 8, 2, 2, 16);
/* The least rows times columns for which a transposed input passes through local memory. */
TUNABLE(map_tile_least, 1024, 1 << 20, 1, INT32_MAX);

enum {
  VECTOR_BYTES = 16,
  MOST_WIDE_VECTOR = 16,
  MOST_STEPS = 8,
  TILE_BYTES = 8192,
  MOST_STAGED = 3
};

/* The output and then the tensor inputs, all of one shape, whose row-major order is the loop's. */
typedef struct plan {
  clops_tensor tensors[1 + MAP_INPUTS];
  int inputs[1 + MAP_INPUTS]; /* Each tensor's place among the job's inputs. */
  size_t count;
  int widest; /* Bytes of an element. */
  int vector;
  unsigned staged; /* A set of inputs. */
} plan;

static int input_count(const map *job) {
  int count = 0;
  while (count < MAP_INPUTS && job->inputs[count].kind != CLOPS_KIND_DEFAULT)
    count++;
  return count;
}

static const clops_tensor *tensor_input(const map *job, int input) {
  return job->inputs[input].kind == CLOPS_KIND_TENSOR ? job->inputs[input].as.tensor : NULL;
}

clops_status map_result_layout(const map *job, clops_dtype dtype, clops_tensor *layout) {
  clops_tensor common = {.dtype = dtype}, tensors[MAP_INPUTS];
  size_t count = 0;
  for (int i = 0; i < MAP_INPUTS; i++)
    if (tensor_input(job, i))
      TRY(broadcast_shapes(&common, tensor_input(job, i)));
  for (int i = 0; i < MAP_INPUTS; i++)
    if (tensor_input(job, i) && !(job->counters >> i & 1))
      tensors[count++] = view_broadcast(tensor_input(job, i), shape_of(&common));
  int order[CLOPS_MAX_RANK];
  order_dimensions(count ? tensors : &common, count, order);
  *layout = layout_ordered(dtype, shape_of(&common), order);
  return CLOPS_OK;
}

static void reorder(plan *loop, const int *order) {
  for (size_t i = 0; i < loop->count; i++)
    loop->tensors[i] = view_in_order(&loop->tensors[i], order);
}

static clops_status gather_operands(plan *loop, const map *job, const clops_tensor *out) {
  loop->tensors[0] = *out;
  loop->count = 1;
  loop->widest = dtype_size(out->dtype);
  loop->staged = 0;
  for (int i = 0; i < MAP_INPUTS; i++) {
    const clops_tensor *tensor = tensor_input(job, i);
    if (!tensor)
      continue;
    bool fits = tensor->rank <= out->rank;
    for (int dim = 0, added = out->rank - tensor->rank; fits && dim < tensor->rank; dim++)
      fits = tensor->shape[dim] == 1 || tensor->shape[dim] == out->shape[dim + added];
    REQUIRE(fits, "the shape %s does not broadcast to %s", SHAPE_TEXT(tensor), SHAPE_TEXT(out));
    loop->inputs[loop->count] = i;
    loop->tensors[loop->count++] = view_broadcast(tensor, shape_of(out));
    if (job->counters >> i & 1)
      continue;
    REQUIRE(dtype_in(tensor->dtype, REALS), "complex tensors serve only casts, copies and views");
    if (tensor->rank > 0)
      loop->widest = (int)larger(loop->widest, dtype_size(tensor->dtype));
  }
  return CLOPS_OK;
}

/* The dimension along which an input is contiguous, if it is worth a transposition; else -1. */
static int transposed_dimension(const op_call *call, const clops_tensor *tensor) {
  int last = tensor->rank - 1, found = -1;
  for (int dim = 0; dim < last; dim++) {
    if (tensor->stride[dim] == 0) /* A broadcast input is small, and the cache serves it. */
      return -1;
    if (tensor->stride[dim] == 1)
      found = dim;
  }
  bool worthwhile = found >= 0 && tensor->stride[last] > 1 && tensor->shape[found] >= 4 &&
                    tensor->shape[last] >= 16 &&
                    tensor->shape[found] * tensor->shape[last] >= TUNED(call, map_tile_least);
  return worthwhile ? found : -1;
}

/* Picks the inputs to stage, and makes their contiguous dimension the last but one. */
static void choose_staged(const op_call *call, const map *job, plan *loop) {
  int rows = -1, staged = 0;
  for (size_t i = 1; i < loop->count && staged < MOST_STAGED; i++) {
    int dim = transposed_dimension(call, &loop->tensors[i]);
    if (dim < 0 || (rows >= 0 && dim != rows) || job->counters >> loop->inputs[i] & 1)
      continue;
    rows = dim;
    loop->staged |= 1U << loop->inputs[i];
    staged++;
  }
  if (rows < 0)
    return;
  int last = loop->tensors->rank - 1, order[CLOPS_MAX_RANK] = {last, rows};
  for (int dim = last - 1, placed = 2; dim >= 0; dim--)
    if (dim != rows)
      order[placed++] = dim;
  reorder(loop, order);
}

/* A single row may end in part of a vector, since the kernel takes the tail apart. */
static int aligned_width(const clops_tensor *tensor, int limit) {
  if (tensor->rank == 1 && tensor->stride[0] == 1)
    return (int)power_of_two_in(tensor->offset, limit);
  return vector_width(tensor, limit);
}

static enum map_access access_of(const clops_tensor *tensor, int vector) {
  int64_t row = tensor->shape[tensor->rank - 1];
  bool splat = tensor->stride[tensor->rank - 1] == 0;
  if (aligned_width(tensor, vector) == vector)
    return ACCESS_VECTOR;
  if (tensor->rank == 1 || row % vector == 0)
    return splat ? ACCESS_SPLAT : ACCESS_RUN;
  if (row >= vector - 1)
    return splat ? ACCESS_TWO_SPLATS : ACCESS_TWO_RUNS;
  return ACCESS_SCATTERED;
}

#define NAMES_OF(X)                                                                                \
  { #X "_SOURCE", #X "_TYPE", #X "_AS", #X "_ACCESS", #X "_RANK" }
static const struct input_names {
  const char *source, *type, *as, *access, *rank;
} names[MAP_INPUTS] = {NAMES_OF(A), NAMES_OF(B), NAMES_OF(C),
                       NAMES_OF(D), NAMES_OF(E), NAMES_OF(F)};

static void add_number(launch *kernel, const map *job, int input) {
  clops_scalar number = job->inputs[input];
  clops_dtype dtype = dtype_computed_as(job->dtype);
  if (job->unconverted >> input & 1)
    dtype = number.kind == CLOPS_KIND_FLOAT ? CLOPS_F32 : CLOPS_I64;
  define_text(kernel, names[input].source, "number");
  define_dtype(kernel, names[input].type, dtype);
  pass_number(kernel, dtype, number);
}

static void add_tensor(launch *kernel, const map *job, const plan *loop, int input,
                       clops_tensor *tensor) {
  const struct input_names *name = &names[input];
  merge_dimensions(tensor, 1); /* On its own it may merge further than beside the others. */
  enum map_access access = access_of(tensor, loop->vector);
  if (job->counters >> input & 1) {
    define_text(kernel, name->source, "counter");
    access = access == ACCESS_VECTOR ? ACCESS_RUN : access;
    launch_index_reaches(kernel, element_span(tensor));
    pass_long(kernel, tensor->offset);
  } else {
    bool staged = loop->staged >> input & 1;
    define_text(kernel, name->source, staged ? "staged" : "tensor");
    define_dtype(kernel, name->type, tensor->dtype);
    clops_dtype as = job->unrounded >> input & 1 ? dtype_computed_as(job->dtype) : job->dtype;
    define_dtype(kernel, name->as, job->unconverted >> input & 1 ? tensor->dtype : as);
    access = staged ? ACCESS_RUN : access;
    pass_tensor(kernel, tensor);
  }
  define_number(kernel, name->access, access);
  define_number(kernel, name->rank, tensor->rank);
  pass_walk(kernel, tensor);
}

/* All that cl/map/operands.cl needs. It leaves the plan's tensors merged one by one. */
static void add_operands(launch *kernel, const map *job, plan *loop) {
  clops_tensor *out = loop->tensors, *next = out + 1;
  int inputs = input_count(job);
  define_text(kernel, "EXPRESSION", job->expression);
  define_dtype(kernel, "COMMON", job->dtype);
  define_number(kernel, "INPUTS", inputs);
  define_number(kernel, "VECTOR", loop->vector);
  define_dtype(kernel, "OUT", out->dtype);
  merge_dimensions(out, 1);
  define_number(kernel, "OUT_RANK", out->rank);
  pass_tensor(kernel, out);
  pass_walk(kernel, out);
  for (int i = 0; i < inputs; i++)
    if (tensor_input(job, i))
      add_tensor(kernel, job, loop, i, next++);
    else
      add_number(kernel, job, i);
}

/* A vector grows past VECTOR_BYTES only while it fits the rows. */
static int widest_vector(const op_call *call, const plan *loop) {
  int64_t row = loop->tensors->shape[loop->tensors->rank - 1];
  int64_t wide = smaller(TUNED(call, map_vector_bytes) / loop->widest, MOST_WIDE_VECTOR);
  return (int)larger(loop->tensors->rank == 1 || row >= wide ? wide : 1,
                     VECTOR_BYTES / loop->widest);
}

static clops_status run_flat(op_call *call, const map *job, plan *loop) {
  int64_t total = element_count(loop->tensors);
  int widest = widest_vector(call, loop);
  merge_dimensions(loop->tensors, 1);
  loop->vector = aligned_width(loop->tensors, widest);
  int group = group_size(call, TUNED(call, map_group));
  int64_t steps = clamped(TUNED(call, map_item_bytes) / loop->widest / loop->vector, 1, MOST_STEPS);
  int64_t per_group = steps * group * loop->vector, whole_groups = total / per_group;

  launch kernel;
  launch_begin(&kernel, call, "map/flat", group);
  define_number(&kernel, "STEPS", steps);
  pass_long(&kernel, whole_groups);
  pass_long(&kernel, total);
  add_operands(&kernel, job, loop);
  return launch_run(&kernel, whole_groups + divide_up(total % per_group, group));
}

static clops_status run_tiled(op_call *call, const map *job, plan *loop) {
  const clops_tensor *out = loop->tensors;
  int64_t rows = out->shape[out->rank - 2], columns = out->shape[out->rank - 1];
  int64_t matrices = element_count(out) / rows / columns;
  loop->vector = vector_width(out, VECTOR_BYTES / loop->widest);

  /* About square, unless the matrices are thinner than that. */
  int64_t tile = TILE_BYTES / larger(loop->widest, 2), side = loop->widest <= 2 ? 64 : 32;
  int64_t tile_rows = smaller(power_of_two_above(rows), side);
  if (rows > side && columns < side)
    tile_rows = tile / power_of_two_above(columns);
  int64_t tile_columns = tile / tile_rows;
  divisor down = divisor_of(divide_up(rows, tile_rows));
  divisor across = divisor_of(divide_up(columns, tile_columns));

  launch kernel;
  int group = group_size(call, TUNED(call, map_tile_group));
  launch_begin(&kernel, call, "map/tiled", group);
  define_number(&kernel, "BATCH",
                smaller(tile / group / loop->vector, TUNED(call, map_tile_batch)));
  define_number(&kernel, "TILE_ROWS", tile_rows);
  define_number(&kernel, "TILE_COLUMNS", tile_columns);
  pass_long(&kernel, rows);
  pass_long(&kernel, columns);
  PASS(&kernel, down);
  PASS(&kernel, across);
  add_operands(&kernel, job, loop);
  return launch_run(&kernel, matrices * down.value * across.value);
}

clops_status map_run(op_call *call, const map *job, const clops_tensor *out) {
  plan loop;
  TRY(gather_operands(&loop, job, out));
  if (element_count(out) == 0)
    return CLOPS_OK;
  if (!is_contiguous(out)) {
    int order[CLOPS_MAX_RANK];
    order_dimensions(out, 1, order);
    reorder(&loop, order);
  }
  merge_dimensions(loop.tensors, loop.count);
  choose_staged(call, job, &loop);
  return loop.staged ? run_tiled(call, job, &loop) : run_flat(call, job, &loop);
}

clops_status map_into_result(op_call *call, const map *job, clops_dtype dtype, clops_tensor *slot) {
  clops_tensor layout;
  TRY(map_result_layout(job, dtype, &layout));
  /* The slot may be one of the job's own tensors, but then it is filled, and does not change. */
  TRY(call_pointwise_result(call, slot, layout));
  return map_run(call, job, slot);
}

/*
 * Batch dimensions merge with one another where all strides allow, and with the rows where they
 * also share `b`. Of those that are left, a launch takes one. For the others it is repeated, or the
 * tensors that are in the way are copied.
 */
#include "engines/gemm/batches.h"

#include "engines/gemm/gemm.h"
#include "engines/map/copy.h"
#include "runtime/tuning/tuning.h"

/* One more launch costs about as much as copying this. */
SWITCH_TUNABLE(gemm_launch_bytes, 1 << 22, 1 << 18, 0, INT32_MAX);

enum { A, B, OUT, BIAS, OPERANDS };
/* Fewer rows would leave tiles part empty, and read a shared `b` again for each of the batch. */
enum { FEW_ROWS = 128, MOST_LAUNCHES = 1024 };

typedef struct batches {
  clops_tensor *tensors[OPERANDS];
  size_t count; /* Without a bias, one less. */
  /* Where the rows of each tensor begin: its merged batch dimensions, and then the rows. */
  clops_tensor starts[OPERANDS];
  int rank, longest; /* Of the merged batch dimensions: their number, and which a launch takes. */
  int64_t rows, launches;
} batches;

/* A tensor's first dimensions. All rows of the product begin at one place in `b`. */
static clops_tensor leading_dimensions(const batches *work, size_t operand, int count) {
  clops_tensor view = *work->tensors[operand];
  if (operand == B) {
    view.shape[view.rank - 2] = work->tensors[A]->shape[view.rank - 2];
    view.stride[view.rank - 2] = 0;
  }
  view.rank = count;
  return view;
}

static void merge_batches(batches *work) {
  for (size_t i = 0; i < work->count; i++)
    work->starts[i] = leading_dimensions(work, i, work->tensors[A]->rank - 1);
  merge_dimensions(work->starts, work->count);
  const clops_tensor *b = &work->starts[B];
  bool ends_in_rows = b->stride[b->rank - 1] == 0; /* A single row is merged away. */
  work->rank = b->rank - ends_in_rows;
  work->rows = ends_in_rows ? b->shape[work->rank] : 1;
  work->longest = 0;
  for (int dim = 1; dim < work->rank; dim++)
    if (b->shape[dim] > b->shape[work->longest])
      work->longest = dim;
  work->launches = 1;
  for (int dim = 0; dim < work->rank; dim++)
    work->launches *= dim == work->longest ? 1 : b->shape[dim];
}

/* A bit for each tensor that is worth a contiguous copy. */
static unsigned choose_copies(const op_call *call, const batches *work) {
  bool shares_b = element_span(&work->starts[B]) == 1;
  bool wants_more_rows = shares_b && work->rank > 0 && work->rows < FEW_ROWS;
  if (work->launches == 1 && !wants_more_rows)
    return 0;
  unsigned copies = 0;
  int64_t bytes = 0;
  for (size_t i = 0; i < work->count; i++) {
    const clops_tensor *tensor = work->tensors[i];
    clops_tensor outer = leading_dimensions(work, i, tensor->rank - (shares_b ? 1 : 2));
    merge_dimensions(&outer, 1);
    if (outer.rank > 1) {
      copies |= 1U << i;
      bytes += element_count(tensor) * dtype_size(tensor->dtype);
    }
  }
  bool repeats = !wants_more_rows && work->launches <= MOST_LAUNCHES &&
                 bytes / work->launches >= TUNED(call, gemm_launch_bytes);
  return repeats ? 0 : copies;
}

/* The tensor of rank 3 that an operand has in a launch. */
static clops_tensor matrices_of_launch(const batches *work, size_t operand, int64_t launch_number) {
  const clops_tensor *tensor = work->tensors[operand], *starts = &work->starts[operand];
  clops_tensor view = {tensor->buffer, tensor->offset, tensor->dtype, 3, {1}, {0}};
  for (int dim = 0; dim < work->rank; dim++)
    if (dim == work->longest) {
      view.shape[0] = starts->shape[dim];
      view.stride[0] = starts->stride[dim];
    } else {
      view.offset += launch_number % starts->shape[dim] * starts->stride[dim];
      launch_number /= starts->shape[dim];
    }
  for (int dim = 1; dim < 3; dim++) {
    view.shape[dim] = tensor->shape[tensor->rank - 3 + dim];
    view.stride[dim] = tensor->stride[tensor->rank - 3 + dim];
  }
  if (operand != B && work->rows > 1) {
    view.shape[1] = work->rows;
    view.stride[1] = starts->stride[work->rank];
  }
  return view;
}

static clops_status run_launches(op_call *call, const batches *work, gemm job) {
  clops_tensor *parts[OPERANDS] = {&job.a, &job.b, &job.out, &job.bias};
  int mark = call_mark(call);
  for (int64_t number = 0; number < work->launches; number++) {
    for (size_t i = 0; i < work->count; i++)
      *parts[i] = matrices_of_launch(work, i, number);
    TRY(gemm_run(call, job));
    call_release_since(call, mark);
  }
  return CLOPS_OK;
}

clops_status gemm_run_batches(op_call *call, gemm job) {
  if (element_count(&job.out) == 0)
    return CLOPS_OK;
  batches work = {.tensors = {&job.a, &job.b, &job.out, &job.bias},
                  .count = job.bias.dtype ? OPERANDS : BIAS};
  merge_batches(&work);
  unsigned copies = choose_copies(call, &work);
  clops_tensor out = job.out;
  for (size_t i = 0; i < work.count; i++)
    if (copies >> i & 1) {
      clops_tensor given = *work.tensors[i];
      TRY(call_temporary(call, layout_contiguous(given.dtype, shape_of(&given)), work.tensors[i]));
      if (i != OUT)
        TRY(copy_tensor(call, &given, work.tensors[i]));
    }
  if (copies)
    merge_batches(&work);
  TRY(run_launches(call, &work, job));
  return copies >> OUT & 1 ? copy_tensor(call, &job.out, &out) : CLOPS_OK;
}

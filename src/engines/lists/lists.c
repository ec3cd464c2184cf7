/* Gathering the entries of lists into batches. One that fits no batch goes to another engine. */
#include "engines/lists/lists.h"

#include "engines/map/map.h"
#include "engines/reduce/reduce.h"
#include "lists/batch.h"
#include "runtime/call/launch.h"

enum { LIST_GROUP = 256, VECTOR_BYTES = 16, LONGEST_ENTRY = 1 << 28 };

typedef struct batch {
  op_call *call;
  const list_job *job;
  const clops_tensor *lists[LIST_INPUTS + 1]; /* Those whose buffers the kernel gets. */
  int list_count, input_count, group;
  /* Of the launch that is being gathered. */
  size_t entries[BATCH_BUFFERS];
  int entry_count, groups;
  list_batch described;
} batch;

static batch empty_batch(op_call *call, const list_job *job) {
  batch work = {.call = call, .job = job, .group = group_size(call, LIST_GROUP)};
  do
    work.lists[work.list_count++] = job->inputs[work.input_count++];
  while (work.input_count < LIST_INPUTS && job->inputs[work.input_count]);
  return work;
}

static clops_dtype dtype_of_entry(const batch *work, size_t entry) {
  return work->lists[0][entry].dtype;
}

static double number_of_entry(const list_job *job, size_t entry) {
  return job->numbers ? job->numbers[entry] : job->number;
}

static int64_t groups_of_entry(const batch *work, size_t entry) {
  return divide_up(element_count(&work->lists[0][entry]), (int64_t)work->group * ITEM_ELEMENTS);
}

/* Whether the entry's tensors are aligned rows of memory, with their elements in one order. */
static bool fits_a_batch(const batch *work, size_t entry) {
  const clops_tensor *first = &work->lists[0][entry];
  int64_t count = element_count(first);
  bool fits = first->dtype != CLOPS_F64 && count > 0 && count <= LONGEST_ENTRY && is_dense(first) &&
              work->job->out[entry].offset <= INT32_MAX;
  for (int list = 0; fits && list < work->list_count; list++) {
    const clops_tensor *tensor = &work->lists[list][entry];
    fits = tensor->offset <= INT32_MAX &&
           tensor->offset * dtype_size(first->dtype) % VECTOR_BYTES == 0;
    for (int dim = 0; dim < first->rank; dim++)
      fits &= tensor->shape[dim] == 1 || tensor->stride[dim] == first->stride[dim];
  }
  return fits;
}

static void add_entry(batch *work, size_t entry) {
  int at = work->entry_count++;
  work->entries[at] = entry;
  work->described.count[at] = (int32_t)element_count(&work->lists[0][entry]);
  work->described.first_group[at] = work->groups;
  work->described.number[at] = (float)number_of_entry(work->job, entry);
  work->groups += (int)groups_of_entry(work, entry);
}

/* For BATCH. */
static void pass_batch(launch *kernel, batch *work, const clops_tensor *const *lists) {
  const clops_buffer *buffers[BATCH_BUFFERS] = {0};
  for (int at = 0; at < work->entry_count * work->list_count; at++) {
    const clops_tensor *tensor =
        &lists[at % work->list_count][work->entries[at / work->list_count]];
    buffers[at] = tensor->buffer;
    work->described.offset[at] = (int32_t)tensor->offset;
  }
  for (int at = work->entry_count; at < BATCH_BUFFERS; at++)
    work->described.first_group[at] = INT32_MAX;
  define_dtype(kernel, "COMMON", dtype_of_entry(work, work->entries[0]));
  define_number(kernel, "LISTS", work->list_count);
  PASS(kernel, work->described);
  for (int at = 0; at < BATCH_BUFFERS; at++)
    pass_buffer(kernel, buffers[at]);
}

static clops_status run_all(batch *work, clops_status (*run_batch)(batch *),
                            clops_status (*run_alone)(batch *, size_t entry)) {
  int mark = call_mark(work->call);
  for (size_t entry = 0; entry < work->job->count; entry++) {
    if (!fits_a_batch(work, entry)) {
      TRY(run_alone(work, entry));
      call_release_since(work->call, mark);
      continue;
    }
    if (work->entry_count == BATCH_BUFFERS / work->list_count ||
        (work->entry_count &&
         dtype_of_entry(work, entry) != dtype_of_entry(work, work->entries[0]))) {
      TRY(run_batch(work));
      call_release_since(work->call, mark);
      work->entry_count = work->groups = 0;
    }
    add_entry(work, entry);
  }
  return work->entry_count ? run_batch(work) : CLOPS_OK;
}

static clops_status map_batch(batch *work) {
  const list_job *job = work->job;
  launch kernel;
  launch_begin(&kernel, work->call, "lists/map", work->group);
  define_text(&kernel, "EXPRESSION", job->expression);
  define_number(&kernel, "INPUTS", work->input_count);
  define_number(&kernel, "HAS_FACTOR", job->factor != NULL);
  define_dtype(&kernel, "FACTOR", job->factor ? job->factor->dtype : CLOPS_F32);
  define_number(&kernel, "CHECKS", job->non_finite != NULL);
  pass_tensor(&kernel, job->factor);
  pass_tensor(&kernel, job->non_finite);
  pass_batch(&kernel, work, work->lists);
  return launch_run(&kernel, work->groups);
}

static clops_status check_alone(batch *work, const clops_tensor *tensor) {
  const clops_tensor *flag = work->job->non_finite;
  clops_tensor found;
  reduce_job search = {.reducer = REDUCE_MAX,
                       .a = tensor,
                       .dims = ALL_DIMS,
                       .dtype = tensor->dtype,
                       .term = "!isfinite(a)",
                       .out = &found};
  map merge = {.expression = "b != 0 ? 1 : a",
               .dtype = CLOPS_F32,
               .inputs = {clops_tensor_value(flag), clops_tensor_value(&found)}};
  TRY(call_temporary(work->call, layout_contiguous(CLOPS_F32, CLOPS_NO_INTS), &found));
  TRY(reduce_run(work->call, &search));
  return map_run(work->call, &merge, flag);
}

static clops_status map_alone(batch *work, size_t entry) {
  const list_job *job = work->job;
  if (job->non_finite)
    TRY(check_alone(work, &work->lists[0][entry]));
  map alone = {.expression = job->expression, .dtype = dtype_of_entry(work, entry)};
  for (int input = 0; input < work->input_count; input++)
    alone.inputs[input] = clops_tensor_value(&work->lists[input][entry]);
  alone.inputs[work->input_count] =
      job->factor ? clops_tensor_value(job->factor) : clops_float(number_of_entry(job, entry));
  alone.unconverted = job->factor ? 1U << work->input_count : 0;
  return map_run(work->call, &alone, &job->out[entry]);
}

clops_status lists_map(op_call *call, const list_job *job) {
  batch work = empty_batch(call, job);
  if (job->out != job->inputs[0])
    work.lists[work.list_count++] = job->out;
  return run_all(&work, map_batch, map_alone);
}

static clops_status norms_of_batch(batch *work) {
  clops_tensor sums;
  TRY(call_scratch(work->call, CLOPS_F32, work->groups, &sums));
  for (int finishes = 0; finishes < 2; finishes++) {
    launch kernel;
    launch_begin(&kernel, work->call, "lists/norms", work->group);
    define_number(&kernel, "FINISHES", finishes);
    pass_tensor(&kernel, &sums);
    pass_batch(&kernel, work, finishes ? &work->job->out : work->lists);
    TRY(launch_run(&kernel, finishes ? work->entry_count : work->groups));
  }
  return CLOPS_OK;
}

static clops_status norm_alone(batch *work, size_t entry) {
  reduce_job job = {.reducer = REDUCE_SUM,
                    .a = &work->lists[0][entry],
                    .dims = ALL_DIMS,
                    .dtype = dtype_of_entry(work, entry),
                    .term = "a * a",
                    .finish = "SQUARE_ROOT(total)",
                    .out = &work->job->out[entry]};
  return reduce_run(work->call, &job);
}

clops_status lists_norms(op_call *call, clops_tensors list, const clops_tensor *norms) {
  list_job job = {.count = list.count, .inputs = {list.data}, .out = norms};
  batch work = empty_batch(call, &job);
  return run_all(&work, norms_of_batch, norm_alone);
}

/* A map over the entries of lists. One that fits no batch goes to the map engine. */
#include "engines/lists/batch.h"
#include "engines/map/operands.h"
#include "engines/reduce/reduce.h"

#include <limits.h>

/* The list that gives an input, or NULL. */
static const clops_tensor *list_of_input(const list_job *job, int input) {
  return input < MOST_LISTS ? job->lists[input] : NULL;
}

/* The first input from `input` on that neither a list nor the map gives. */
static int next_gap(const list_job *job, int input) {
  while (input < MAP_INPUTS &&
         (list_of_input(job, input) || job->each.inputs[input].kind != CLOPS_KIND_DEFAULT))
    input++;
  return input;
}

static int input_count(const list_job *job) {
  return next_gap(job, next_gap(job, 0) + (job->numbers || job->number_tensors));
}

/* A list's place among those of the batch, which it joins unless it is there. */
static int place_of(batch *work, const clops_tensor *list) {
  int place = 0;
  while (place < work->list_count && work->lists[place] != list)
    place++;
  work->lists[place] = list;
  work->list_count += place == work->list_count;
  return place;
}

static void add_input(batch *work, operands *all, int input) {
  const list_job *job = work->job;
  const clops_value *given = &job->each.inputs[input];
  char name = (char)('a' + input);
  if (list_of_input(job, input)) {
    operands_add(all, SOURCE_LISTED, name, dtype_of_batch(work))->list =
        place_of(work, job->lists[input]);
  } else if (given->kind == CLOPS_KIND_DEFAULT) {
    operands_add(all, SOURCE_OWN, name, CLOPS_F32);
  } else if (given->kind == CLOPS_KIND_TENSOR) {
    operand *single = operands_add(all, SOURCE_SINGLE, name, given->as.tensor->dtype);
    single->as = CLOPS_F32;
    single->tensor = &all->tensors[all->tensor_count++];
    *single->tensor = *given->as.tensor;
  } else {
    operands_add(all, SOURCE_NUMBER, name, CLOPS_F32)->number = *given;
  }
}

static clops_status map_batch(batch *work) {
  const list_job *job = work->job;
  operands all;
  operands_begin(&all, &job->each);
  for (; all.count < MOST_LISTS && job->outputs[all.count]; all.output_count++) {
    int place = place_of(work, job->outputs[all.count]);
    operands_add(&all, SOURCE_LISTED, (char)('0' + all.count), dtype_of_batch(work))->list = place;
  }
  for (int input = 0, count = input_count(job); input < count; input++)
    add_input(work, &all, input);
  launch kernel;
  launch_begin(&kernel, work->call, "lists/map", work->group);
  define_number(&kernel, "ENDS_IN_NUMBERS", work->ends_in_numbers);
  define_number(&kernel, "CHECKS", job->non_finite != NULL);
  pass_tensor(&kernel, job->non_finite);
  pass_batch(&kernel, work, work->lists);
  pass_operands(&kernel, &all, 1);
  return launch_run(&kernel, work->groups);
}

static clops_status check_alone(op_call *call, const clops_tensor *tensor,
                                const clops_tensor *flag) {
  reduce_job search;
  reduce_begin(&search, REDUCE_MAX, tensor, tensor->dtype);
  search.dims = ALL_DIMS;
  search.term.expression = "!isfinite(a)";
  search.finish.expression = "total > 0 ? 1 : A";
  search.finish.inputs[0] = clops_tensor_value(flag);
  search.finish.unconverted = INPUT_A;
  search.outputs[0] = flag;
  return reduce_run(call, &search);
}

static clops_status map_alone(batch *work, size_t entry) {
  const list_job *job = work->job;
  if (job->non_finite)
    TRY(check_alone(work->call, &job->lists[0][entry], job->non_finite));
  map alone = job->each;
  alone.dtype = job->lists[0][entry].dtype;
  alone.unrounded = UINT_MAX;
  clops_tensor number = {0};
  if (job->number_tensors)
    number = job->number_tensors[entry];
  number.rank = 0;
  if (job->numbers || job->number_tensors)
    alone.inputs[next_gap(job, 0)] =
        job->numbers ? clops_float(job->numbers[entry]) : clops_tensor_value(&number);
  const clops_tensor *outputs[MOST_LISTS];
  int output_count = 0;
  for (int i = 0; i < MOST_LISTS; i++) {
    if (job->lists[i])
      alone.inputs[i] = clops_tensor_value(&job->lists[i][entry]);
    if (job->outputs[i])
      outputs[output_count++] = &job->outputs[i][entry];
  }
  return map_run_many(work->call, &alone, outputs, output_count);
}

clops_status lists_map(op_call *call, const list_job *job) {
  batch work = {.call = call, .job = job, .count = job->count, .numbers = job->numbers};
  for (int i = 0; i < 2 * MOST_LISTS; i++) {
    const clops_tensor *list = i < MOST_LISTS ? job->lists[i] : job->outputs[i - MOST_LISTS];
    if (list)
      place_of(&work, list);
  }
  if (job->number_tensors) {
    work.lists[work.list_count++] = job->number_tensors;
    work.ends_in_numbers = true;
  }
  return run_batches(&work, map_batch, map_alone);
}

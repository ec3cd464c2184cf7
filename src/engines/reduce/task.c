/* Parting a reduction's dimensions into kept and reduced, in the order of its leading input. */
#include "engines/reduce/task.h"

enum { ALIGNED_ELEMENTS = 16, MOMENTS_FIELDS = 3 };

/* A bit for each dimension of stride 0. */
static unsigned broadcast_dims(const clops_tensor *tensor) {
  unsigned dims = 0;
  for (int dim = 0; dim < tensor->rank; dim++)
    dims |= (unsigned)(tensor->stride[dim] == 0) << dim;
  return dims;
}

/* The input that the loops follow is the first of those with the most elements in memory. */
static const clops_tensor *choose_leader(const operands *terms) {
  const operand *first = terms->each + terms->output_count;
  const clops_tensor *leader = first->tensor;
  for (const operand *each = first + 1; each < terms->each + terms->count; each++)
    if (each->source == SOURCE_TENSOR &&
        reduced_count(each->tensor, ~broadcast_dims(each->tensor)) >
            reduced_count(leader, ~broadcast_dims(leader)))
      leader = each->tensor;
  return leader;
}

static bool lies_like(const clops_tensor *tensor, const clops_tensor *leader) {
  bool alike = (tensor->offset - leader->offset) % ALIGNED_ELEMENTS == 0;
  for (int dim = 0; dim < leader->rank; dim++)
    alike &= leader->shape[dim] == 1 || tensor->stride[dim] == leader->stride[dim];
  return alike;
}

static bool is_same_for_all_terms(const operand *each, unsigned reduced) {
  return each->source == SOURCE_TENSOR &&
         reduced_count(each->tensor, reduced & ~broadcast_dims(each->tensor)) == 1;
}

/* Marks the inputs that the leader's offsets serve. False if any other differs between terms. */
static bool choose_packed(operands *terms, const clops_tensor *leader, unsigned reduced) {
  size_t settled = 0;
  for (operand *each = terms->each + terms->output_count; each < terms->each + terms->count;
       each++) {
    if (each->source == SOURCE_TENSOR &&
        (each->tensor == leader || lies_like(each->tensor, leader)))
      each->source = SOURCE_PACKED;
    settled += each->source == SOURCE_PACKED || is_same_for_all_terms(each, reduced);
  }
  return settled == terms->tensor_count;
}

/* Fastest first. Those of stride 0 come last. */
static void order_by_stride(const clops_tensor *tensor, int *order) {
  for (int dim = 0; dim < tensor->rank; dim++) {
    uint64_t pace = (uint64_t)tensor->stride[dim] - 1;
    int place = dim;
    for (; place > 0 && (uint64_t)tensor->stride[order[place - 1]] - 1 >= pace; place--)
      order[place] = order[place - 1];
    order[place] = dim;
  }
}

/* Appends the dimensions in `dims` to a view, as its fastest, in `order`. */
static void append_dimensions(clops_tensor *view, const clops_tensor *tensor, unsigned dims,
                              const int *order) {
  for (int i = tensor->rank - 1; i >= 0; i--)
    if (dims >> order[i] & 1) {
      view->shape[view->rank] = tensor->shape[order[i]];
      view->stride[view->rank++] = tensor->stride[order[i]];
    }
}

/* A view of the `outer` dimensions and then the `inner` ones, merged. */
static clops_tensor select_dimensions(const clops_tensor *tensor, unsigned outer, unsigned inner,
                                      const int *order) {
  clops_tensor view = *tensor;
  view.rank = 0;
  if (outer)
    append_dimensions(&view, tensor, outer, order);
  append_dimensions(&view, tensor, inner, order);
  merge_dimensions(&view, 1);
  return view;
}

/* Ragged rows are numbered with the elements that their vectors cover. */
static clops_tensor repeated_for_terms(const clops_tensor *tensor, unsigned kept, const int *order,
                                       int64_t count) {
  clops_tensor view = select_dimensions(tensor, 0, kept, order);
  view.shape[view.rank] = count;
  view.stride[view.rank++] = 0;
  return view;
}

clops_tensor spread_result(const reduce_job *job, const clops_tensor *result) {
  const clops_tensor *input = reduced_tensor(job);
  clops_tensor spread = *result;
  spread.rank = input->rank;
  for (int dim = 0, next = 0; dim < spread.rank; dim++) {
    spread.shape[dim] = input->shape[dim];
    spread.stride[dim] = 0;
    if (job->dims >> dim & 1 || spread.shape[dim] == 1)
      continue;
    while (result->shape[next] == 1)
      next++;
    spread.stride[dim] = result->stride[next++];
  }
  return spread;
}

static int64_t reach_of(const operands *all) {
  int64_t reach = element_count(all->tensors);
  for (size_t i = 0; i < all->tensor_count; i++)
    reach = larger(reach, element_span(&all->tensors[i]));
  return reach;
}

/* An index may be as wide as index_t, and then pads the total to its own size. */
static int state_bytes(const op_call *call, const reduce_task *work) {
  const reduce_job *job = work->job;
  int field = dtype_size(dtype_computed_as(job->term.dtype));
  if (!job->finds_index)
    return field *
           (job->reducer == REDUCE_MOMENTS ? MOMENTS_FIELDS : 1 + (job->reducer == REDUCE_PAIR));
  bool is_huge = needs_wide_index(call, 4 * work->reach); /* Idle work-items count too. */
  return 2 * (is_huge ? (int)sizeof(int64_t) : field);
}

static void plan_terms(const op_call *call, reduce_task *work, const clops_tensor *leader,
                       const int *order) {
  operands *terms = &work->terms;
  reduce_plan *plan = &work->plan;
  unsigned repeated = work->job->dims, kept = ~work->job->dims;
  for (size_t i = 0; i < terms->tensor_count; i++)
    repeated &= broadcast_dims(&terms->tensors[i]);
  unsigned reduced = work->job->dims & ~repeated;
  work->repeats = reduced_count(leader, repeated);
  plan->kept = select_dimensions(leader, 0, kept, order);
  plan->reduced = select_dimensions(leader, 0, reduced, order);
  plan->state_bytes = state_bytes(call, work);
  plan->tensors = (int)terms->tensor_count;
  plan->element_bytes = (int)larger(terms->widest, dtype_size(leader->dtype));
  plan->may_be_ragged = choose_packed(terms, leader, reduced);
  plan_reduction(call, plan);
  for (operand *each = terms->each; each < terms->each + terms->count; each++)
    if (each->source == SOURCE_PACKED) /* The kernel gets the start of a vector. */
      each->tensor->offset &= -(int64_t)plan->vector;
    else if (plan->ragged && each->source == SOURCE_TENSOR)
      *each->tensor = repeated_for_terms(each->tensor, kept, order, plan->loads * plan->vector);
    else if (each->source != SOURCE_NUMBER)
      *each->tensor = plan->along_rows ? select_dimensions(each->tensor, kept, reduced, order)
                                       : select_dimensions(each->tensor, reduced, kept, order);
}

clops_status prepare_reduction(const op_call *call, const reduce_job *job, reduce_task *work) {
  operands *terms = &work->terms, *results = &work->results;
  int outputs = 1;
  while (outputs < MAP_OUTPUTS && job->outputs[outputs])
    outputs++;
  work->job = job;
  operands_begin(terms, &job->term);
  terms->are_terms = true;
  TRY(operands_add_outputs(terms, job->term_outputs,
                           (job->term_outputs[0] != NULL) + (job->term_outputs[1] != NULL)));
  TRY(operands_add_inputs(terms, 'a', reduced_tensor(job)));
  operands_begin(results, &job->finish);
  TRY(operands_add_outputs(results, job->outputs, outputs));
  TRY(operands_add_inputs(results, 'A', job->outputs[0]));
  work->result_count = reduced_count(reduced_tensor(job), ~job->dims);
  work->reach = work->plan.parts = 0;
  work->repeats = 1;
  if (work->result_count == 0)
    return CLOPS_OK;

  const clops_tensor *leader = choose_leader(terms);
  int order[CLOPS_MAX_RANK] = {0};
  order_by_stride(leader, order);
  for (size_t i = 0; i < results->tensor_count; i++) {
    clops_tensor spread = spread_result(job, &results->tensors[i]);
    results->tensors[i] = select_dimensions(&spread, 0, ~job->dims, order);
  }
  if (job->finds_index)
    work->reach = larger(reach_of(terms), reach_of(results));
  if (element_count(leader) > 0)
    plan_terms(call, work, leader, order);
  return CLOPS_OK;
}

/* References of embeddings, bags of them, their gradients, and the sparse constructor. */
#include "reference/indexing.h"

enum { SUM, MEAN, MAX };

static bool plan_embedding(reference_call *call) {
  indexing *map = indexing_of(call);
  host_tensor *indices = tensor_argument(call, "indices");
  map->self = tensor_argument(call, "weight");
  map->table = map->self->shape;
  if (map->table.rank != 2 || !holds_indices(indices) || indices->shape.rank == CLOPS_MAX_RANK)
    return refuse_call(call, "weight must be a matrix, and indices must hold integers");
  draw_between(indices, 0, (double)map->table.size[0]);
  map->dense = indices->shape;
  map->sources[0] = looked_up_in(indices, 0);
  map->sources[1].first = map->dense.rank;
  map->dense.size[map->dense.rank++] = map->table.size[1];
  return plan_taking(call);
}

REFERENCE(embedding, "aten.embedding.default", .plan = plan_embedding, .unit = take_element)

/* For each row of the weight, a list of the positions that read it. Links count from 1. */
typedef struct readers {
  int64_t *first, *next;
} readers;

static bool plan_embedding_backward(reference_call *call) {
  const host_tensor *grad = tensor_argument(call, "grad_output");
  host_tensor *indices = tensor_argument(call, "indices");
  int64_t rows = integer_argument(call, "num_weights");
  int64_t columns = grad->shape.rank > 0 ? grad->shape.size[grad->shape.rank - 1] : -1;
  if (!holds_floats(grad->dtype) || !holds_indices(indices) || rows < 0 || columns < 0 ||
      grad->count != indices->count * columns)
    return refuse_call(call, "grad_output must have a row of floats for each index");
  draw_between(indices, 0, (double)rows);
  readers *lists = reference_state(call, sizeof *lists);
  lists->first = reference_memory(call, (size_t)rows, sizeof(int64_t));
  lists->next = reference_memory(call, (size_t)indices->count, sizeof(int64_t));
  for (int64_t position = 0; position < indices->count; position++) {
    int64_t row = integer_at(indices, position);
    if (row == integer_argument(call, "padding_idx") && row >= 0)
      continue;
    if (!check_index(call, row, rows))
      return false;
    lists->next[position] = lists->first[row];
    lists->first[row] = position + 1;
  }
  int result = declare_result(call, grad->dtype, EXTENTS(rows, columns));
  return split_by_element(call, result, rows > 0 ? indices->count / rows : 0);
}

static void embedding_backward(reference_call *call, int64_t element) {
  const host_tensor *grad = tensor_argument(call, "grad_output");
  const readers *lists = reference_state(call, sizeof *lists);
  int64_t columns = result_extents(call, 0)->size[1];
  sum_of_terms sum = {0};
  for (int64_t link = lists->first[element / columns]; link; link = lists->next[link - 1])
    add_term(&sum, real_at(grad, (link - 1) * columns + element % columns));
  if (flag_argument(call, "scale_grad_by_freq") && sum.length > 0)
    sum = scaled_sum(sum, 1.0 / (double)sum.length);
  expect_sum(call, 0, element, sum);
}

REFERENCE(embedding_dense_backward, "aten.embedding_dense_backward.default",
          .plan = plan_embedding_backward, .unit = embedding_backward)

/* Seeded bags are of equal size, give or take one, as they are when PyTorch is timed. */
static bool plan_bags(reference_call *call) {
  const host_tensor *weight = tensor_argument(call, "weight");
  host_tensor *indices = tensor_argument(call, "indices");
  host_tensor *offsets = tensor_argument(call, "offsets");
  if (!holds_floats(weight->dtype) || weight->shape.rank != 2 || indices->shape.rank != 1 ||
      offsets->shape.rank != 1 || !holds_indices(indices) || !holds_indices(offsets))
    return refuse_call(call, "bags need a matrix of floats and two vectors of integers");
  draw_between(indices, 0, (double)weight->shape.size[0]);
  int64_t bags = offsets->count - flag_argument(call, "include_last_offset");
  for (int64_t bag = 0; bag < offsets->count; bag++)
    draw_element(offsets, bag, integer_number(bags > 0 ? bag * indices->count / bags : 0));
  return bags >= 0 || refuse_call(call, "there is no last offset");
}

enum { OUT, OFFSET2BAG, BAG_SIZE, MAX_INDICES };

static bool plan_embedding_bag(reference_call *call) {
  if (!plan_bags(call))
    return false;
  const host_tensor *weight = tensor_argument(call, "weight");
  const host_tensor *indices = tensor_argument(call, "indices");
  const host_tensor *offsets = tensor_argument(call, "offsets");
  const host_tensor *scales = tensor_argument(call, "per_sample_weights");
  int64_t mode = integer_argument(call, "mode");
  if (mode < SUM || mode > MAX ||
      (scales && (mode != SUM || scales->dtype != weight->dtype ||
                  !extents_equal(&scales->shape, &indices->shape))))
    return refuse_call(call, "the mode is unknown, or per_sample_weights does not suit the call");
  int64_t bags = offsets->count - flag_argument(call, "include_last_offset");
  clops_dtype integers = promoted_dtype(indices->dtype, offsets->dtype);
  extents shape = EXTENTS(bags, weight->shape.size[1]);
  declare_result(call, weight->dtype, shape);
  declare_result(call, integers, indices->shape);
  declare_result(call, integers, offsets->shape);
  declare_result(call, integers, mode == MAX ? shape : EXTENTS(0));
  if (bags == 0)
    leave_undefined(call, OFFSET2BAG);
  return split_into(call, offsets->shape, bags > 0 ? indices->count / bags * shape.size[1] : 0);
}

static void reduce_column(reference_call *call, int64_t bag, int64_t column, int64_t begin,
                          int64_t end) {
  const host_tensor *weight = tensor_argument(call, "weight");
  const host_tensor *indices = tensor_argument(call, "indices");
  const host_tensor *scales = tensor_argument(call, "per_sample_weights");
  int64_t padding = integer_argument(call, "padding_idx"), mode = integer_argument(call, "mode");
  int64_t element = bag * weight->shape.size[1] + column, winner = -1;
  sum_of_terms sum = {0};
  double largest = 0;
  for (int64_t entry = begin; entry < end; entry++) {
    int64_t row = integer_at(indices, entry);
    if (row == padding)
      continue;
    double value = REAL_AT(weight, row, column);
    add_term(&sum, scales ? value * real_at(scales, entry) : value);
    if (winner < 0 || value > largest)
      winner = row, largest = value;
  }
  if (mode == MAX) {
    expect_exact(call, OUT, element, real_number(largest));
    expect_integer(call, MAX_INDICES, element, winner);
  } else {
    expect_sum(call, OUT, element,
               mode == MEAN && sum.length > 0 ? scaled_sum(sum, 1.0 / (double)sum.length) : sum);
  }
}

static void embedding_bag(reference_call *call, int64_t bag) {
  const host_tensor *weight = tensor_argument(call, "weight");
  const host_tensor *indices = tensor_argument(call, "indices");
  const host_tensor *offsets = tensor_argument(call, "offsets");
  int64_t bags = result_extents(call, OUT)->size[0], size = 0;
  if (bag == bags) {
    expect_integer(call, BAG_SIZE, bag, 0);
    return;
  }
  int64_t begin = integer_at(offsets, bag);
  int64_t end = bag + 1 < bags ? integer_at(offsets, bag + 1) : indices->count;
  if (begin < 0 || begin > end || end > indices->count || (bag == 0 && begin > 0)) {
    refuse_call(call, "offsets must rise from 0, within the indices");
    return;
  }
  for (int64_t entry = begin; entry < end; entry++) {
    int64_t row = integer_at(indices, entry);
    if (!check_index(call, row, weight->shape.size[0]))
      return;
    size += row != integer_argument(call, "padding_idx");
    expect_integer(call, OFFSET2BAG, entry, bag);
  }
  expect_integer(call, BAG_SIZE, bag, size);
  FOR_SAMPLED(column, call, weight->shape.size[1]) {
    reduce_column(call, bag, column, begin, end);
  }
}

REFERENCE(embedding_bag, "aten._embedding_bag.default", .plan = plan_embedding_bag,
          .unit = embedding_bag)

static bool plan_weights_backward(reference_call *call) {
  if (!plan_bags(call))
    return false;
  const host_tensor *grad = tensor_argument(call, "grad"),
                    *weight = tensor_argument(call, "weight");
  const host_tensor *indices = tensor_argument(call, "indices");
  host_tensor *bag_of = tensor_argument(call, "offset2bag");
  if (integer_argument(call, "mode") != SUM || grad->shape.rank != 2 ||
      grad->dtype != weight->dtype || grad->shape.size[1] != weight->shape.size[1] ||
      bag_of->dtype != promoted_dtype(indices->dtype, tensor_argument(call, "offsets")->dtype) ||
      !extents_equal(&bag_of->shape, &indices->shape))
    return refuse_call(call, "the arguments must be those of a call with mode 0, and its results");
  for (int64_t entry = 0; entry < bag_of->count; entry++)
    draw_element(bag_of, entry, integer_number(entry * grad->shape.size[0] / bag_of->count));
  int result = declare_result(call, grad->dtype, indices->shape);
  return split_by_element(call, result, 2 * grad->shape.size[1]);
}

static void weights_backward(reference_call *call, int64_t entry) {
  const host_tensor *grad = tensor_argument(call, "grad"),
                    *weight = tensor_argument(call, "weight");
  int64_t row = integer_at(tensor_argument(call, "indices"), entry);
  int64_t bag = integer_at(tensor_argument(call, "offset2bag"), entry);
  if (!check_index(call, row, weight->shape.size[0]) ||
      !check_index(call, bag, grad->shape.size[0]))
    return;
  sum_of_terms sum = {0};
  bool is_padding = row == integer_argument(call, "padding_idx");
  for (int64_t column = 0; column < grad->shape.size[1] && !is_padding; column++)
    add_term(&sum, REAL_AT(weight, row, column) * REAL_AT(grad, bag, column));
  expect_sum(call, 0, entry, sum);
}

REFERENCE(embedding_bag_per_sample_weights_backward,
          "aten._embedding_bag_per_sample_weights_backward.default", .plan = plan_weights_backward,
          .unit = weights_backward)

static bool plan_sparse(reference_call *call) {
  host_tensor *indices = tensor_argument(call, "indices");
  const host_tensor *values = tensor_argument(call, "values");
  int64_t sparse = integer_argument(call, "sparse_dim"),
          dense = integer_argument(call, "dense_dim");
  clops_dtype dtype =
      has_argument(call, "dtype") ? value_argument(call, "dtype").as.dtype : CLOPS_F32;
  extents size;
  bool fits = extents_from(integers_argument(call, "size"), &size) && values->dtype == dtype &&
              indices->dtype == CLOPS_I64 && indices->shape.rank == 2 &&
              indices->shape.size[0] == sparse && dense >= 0 && values->shape.rank - 1 == dense &&
              sparse + dense == size.rank && values->shape.size[0] == indices->shape.size[1];
  for (int dim = 0; fits && dim < dense; dim++)
    fits = values->shape.size[1 + dim] == size.size[sparse + dim];
  if (!fits)
    return refuse_call(call, "indices and values do not describe a tensor of this size and dtype");
  double least = INFINITY;
  for (int dim = 0; dim < sparse; dim++)
    least = fmin(least, (double)size.size[dim]);
  draw_between(indices, 0, sparse > 0 ? least : 1);
  declare_view(call, indices, indices->shape);
  declare_view(call, values, values->shape);
  return split_into(call, EXTENTS(2), 1);
}

static void same_tensor(reference_call *call, int64_t result) {
  const host_tensor *tensor = tensor_argument(call, result == 0 ? "indices" : "values");
  FOR_SAMPLED(position, call, tensor->count) {
    expect_exact(call, (int)result, position, number_at(tensor, position));
  }
}

REFERENCE(sparse_coo_tensor, "aten._sparse_coo_tensor_with_dims_and_tensors.default",
          .plan = plan_sparse, .unit = same_tensor)

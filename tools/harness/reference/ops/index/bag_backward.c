/* The reference of the gradient of a table of embeddings, from that of its bags. */
#include "reference/indexing.h"

enum { SUM, MEAN, MAX };

static bool is_vector_of_indices(const host_tensor *tensor, int64_t length) {
  return holds_indices(tensor) && extents_equal(&tensor->shape, &EXTENTS(length));
}

static bool arguments_agree(const reference_call *call) {
  const host_tensor *grad = tensor_argument(call, "grad"),
                    *indices = tensor_argument(call, "indices");
  const host_tensor *winners = tensor_argument(call, "maximum_indices"),
                    *sizes = tensor_argument(call, "bag_size");
  const host_tensor *scales = tensor_argument(call, "per_sample_weights");
  int64_t mode = integer_argument(call, "mode");
  return holds_floats(grad->dtype) && grad->shape.rank == 2 && mode >= SUM && mode <= MAX &&
         is_vector_of_indices(indices, indices->count) &&
         is_vector_of_indices(tensor_argument(call, "offset2bag"), indices->count) &&
         (mode != MEAN || (is_vector_of_indices(sizes, tensor_argument(call, "offsets")->count) &&
                           sizes->count >= grad->shape.size[0])) &&
         (mode != MAX ||
          (holds_indices(winners) && extents_equal(&winners->shape, &grad->shape))) &&
         (!scales || (mode == SUM && scales->dtype == grad->dtype &&
                      extents_equal(&scales->shape, &indices->shape)));
}

static bool plan_bag_backward(reference_call *call) {
  const host_tensor *grad = tensor_argument(call, "grad");
  host_tensor *indices = tensor_argument(call, "indices");
  int64_t rows = integer_argument(call, "num_weights");
  if (rows < 0 || flag_argument(call, "sparse") || !arguments_agree(call))
    return refuse_call(call,
                       "the arguments must be those of a dense forward call, and its results");
  draw_between(indices, 0, (double)rows);
  draw_between(tensor_argument(call, "maximum_indices"), -1, (double)rows);
  draw_between(tensor_argument(call, "offset2bag"), 0, (double)grad->shape.size[0]);
  draw_positive(tensor_argument(call, "bag_size"));
  return split_by_element(
      call, declare_result(call, grad->dtype, EXTENTS(rows, grad->shape.size[1])), indices->count);
}

static sum_of_terms sum_of_wins(const reference_call *call, int64_t row, int64_t column) {
  const host_tensor *grad = tensor_argument(call, "grad");
  sum_of_terms sum = {0};
  for (int64_t bag = 0; bag < grad->shape.size[0]; bag++)
    if (REAL_AT(tensor_argument(call, "maximum_indices"), bag, column) == (double)row)
      add_term(&sum, REAL_AT(grad, bag, column));
  return sum;
}

static sum_of_terms sum_of_shares(reference_call *call, int64_t row, int64_t column) {
  const host_tensor *grad = tensor_argument(call, "grad"),
                    *indices = tensor_argument(call, "indices");
  const host_tensor *scales = tensor_argument(call, "per_sample_weights");
  sum_of_terms sum = {0};
  for (int64_t entry = 0; entry < indices->count && row != integer_argument(call, "padding_idx");
       entry++) {
    int64_t bag = integer_at(tensor_argument(call, "offset2bag"), entry);
    if (integer_at(indices, entry) != row || !check_index(call, bag, grad->shape.size[0]))
      continue;
    double size = integer_argument(call, "mode") == MEAN
                      ? real_at(tensor_argument(call, "bag_size"), bag)
                      : 1;
    add_term(&sum, REAL_AT(grad, bag, column) * (scales ? real_at(scales, entry) : 1) / size);
  }
  bool averages = flag_argument(call, "scale_grad_by_freq") && sum.length > 0;
  return averages ? scaled_sum(sum, 1 / (double)sum.length) : sum;
}

static void bag_backward(reference_call *call, int64_t element) {
  int64_t columns = result_extents(call, 0)->size[1], row = element / columns,
          column = element % columns;
  bool takes_maximum = integer_argument(call, "mode") == MAX;
  expect_sum(call, 0, element,
             takes_maximum ? sum_of_wins(call, row, column) : sum_of_shares(call, row, column));
}

REFERENCE(embedding_bag_backward, "aten._embedding_bag_backward.default", .plan = plan_bag_backward,
          .unit = bag_backward)

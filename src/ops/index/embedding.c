/* Embeddings, bags of embeddings, and their gradients. */
#include "dispatch/operator.h"
#include "engines/bag/bag.h"
#include "engines/index/index.h"
#include "engines/map/copy.h"

static clops_status check_rank(const char *name, const clops_tensor *tensor, int rank) {
  REQUIRE(tensor->rank == rank, "%s has the shape %s, but must be a %s", name, SHAPE_TEXT(tensor),
          rank == 1 ? "vector" : "matrix");
  return CLOPS_OK;
}

static clops_status check_has_rows(int64_t rows, const clops_tensor *indices) {
  REQUIRE(rows > 0 || element_count(indices) == 0, "no index is in range for a table of no rows");
  return CLOPS_OK;
}

OPERATOR(embedding, "aten.embedding.default", ALL_DTYPES, (TENSOR, weight), (INDICES, indices),
         (INT, padding_idx, INT(-1)), (BOOL, scale_grad_by_freq, BOOL(false)),
         (BOOL, sparse, BOOL(false)), (RESULT, out)) {
  (void)padding_idx, (void)scale_grad_by_freq, (void)sparse; /* They concern the gradient. */
  TRY(check_rank("weight", weight, 2));
  TRY(check_indices("indices", indices));
  selection chosen;
  TRY(select_slices(weight, indices, (int[]){0}, 1, &chosen));
  TRY(call_result(call, out, layout_contiguous(weight->dtype, selected_shape(&chosen))));
  return index_take(call, &chosen, weight, out);
}

/* The gradient as a matrix with a row for each index. */
static clops_status gradient_rows(op_call *call, const clops_tensor *grad, clops_ints shape,
                                  clops_tensor *rows) {
  if (clops_view_reshape(grad, shape, rows) == CLOPS_OK)
    return CLOPS_OK;
  TRY(contiguous_input(call, grad, rows));
  return clops_view_reshape(rows, shape, rows);
}

OPERATOR(embedding_dense_backward, "aten.embedding_dense_backward.default", FLOATS,
         (TENSOR, grad_output), (INDICES, indices), (INT, num_weights), (INT, padding_idx),
         (BOOL, scale_grad_by_freq), (RESULT, out)) {
  TRY(check_indices("indices", indices));
  REQUIRE(grad_output->rank > 0, "grad_output has no dimensions");
  int64_t count = element_count(indices), columns = grad_output->shape[grad_output->rank - 1];
  int64_t needed = 0;
  REQUIRE(multiply_add_fits(count, columns, 0, &needed) && needed == element_count(grad_output),
          "grad_output has the shape %s, but needs a row for each index of %s",
          SHAPE_TEXT(grad_output), SHAPE_TEXT(indices));
  clops_tensor layout, rows, positions, offsets;
  TRY(layout_from_sizes("num_weights", grad_output->dtype, CLOPS_INTS(num_weights, columns),
                        &layout));
  TRY(check_has_rows(num_weights, indices));
  TRY(call_result(call, out, layout));
  if (needed == 0)
    return fill_tensor(call, out, clops_int(0));

  /* A row's gradient is the sum over the bag of the positions that read it. */
  TRY(gradient_rows(call, grad_output, CLOPS_INTS(count, columns), &rows));
  TRY(bag_invert(call, indices, num_weights, padding_idx, &positions, &offsets));
  bag_sums job = {.entries = {&rows, &positions, -1},
                  .mode = scale_grad_by_freq ? BAG_MEAN : BAG_SUM,
                  .offsets = &offsets,
                  .out = out};
  return bag_sum(call, &job);
}

static clops_status check_bags(const clops_tensor *weight, const clops_tensor *indices,
                               const clops_tensor *offsets) {
  TRY(check_rank("weight", weight, 2));
  TRY(check_rank("indices", indices, 1));
  TRY(check_rank("offsets", offsets, 1));
  TRY(check_indices("indices", indices));
  TRY(check_indices("offsets", offsets));
  return check_has_rows(weight->shape[0], indices);
}

/* Bags are counted along with their sums, so a table without columns lends them one of zeros. */
static clops_status sum_bags(op_call *call, bag_sums job) {
  clops_tensor zeros, discarded;
  if (job.out->shape[0] == 0)
    return fill_tensor(call, job.bag_of, clops_int(0));
  if (job.out->shape[1] == 0) {
    TRY(call_scratch(call, job.out->dtype, 1, &zeros));
    TRY(fill_tensor(call, &zeros, clops_int(0)));
    zeros = view_broadcast(&zeros, CLOPS_INTS(job.entries.table->shape[0], 1));
    TRY(call_temporary(call, layout_contiguous(zeros.dtype, CLOPS_INTS(job.out->shape[0], 1)),
                       &discarded));
    job.entries.table = &zeros, job.out = &discarded, job.mode = BAG_SUM;
  }
  return bag_sum(call, &job);
}

OPERATOR(embedding_bag, "aten._embedding_bag.default", FLOATS, (TENSOR, weight), (INDICES, indices),
         (INDICES, offsets), (BOOL, scale_grad_by_freq, BOOL(false)), (INT, mode, INT(0)),
         (BOOL, sparse, BOOL(false)), (TENSOR_OR_NONE, per_sample_weights, NONE),
         (BOOL, include_last_offset, BOOL(false)), (INT, padding_idx, INT(-1)), (RESULT, out),
         (RESULT, offset2bag), (RESULT, bag_size), (RESULT, max_indices)) {
  (void)scale_grad_by_freq, (void)sparse; /* They concern the gradient. */
  TRY(check_bags(weight, indices, offsets));
  REQUIRE(mode >= BAG_SUM && mode <= BAG_MAX,
          "mode is %" PRId64 ", but must be 0 (sum), 1 (mean) or 2 (max)", mode);
  if (per_sample_weights) {
    REQUIRE(mode == BAG_SUM, "per_sample_weights needs mode 0 (sum)");
    TRY(check_dtype("per_sample_weights", per_sample_weights, weight->dtype));
    TRY(check_shape("per_sample_weights", per_sample_weights, shape_of(indices)));
  }
  clops_tensor entries, starts = *offsets, spare_size;
  starts.shape[0] -= include_last_offset;
  REQUIRE(starts.shape[0] >= 0, "include_last_offset needs at least one offset");
  clops_dtype integers = dtype_promote(indices->dtype, offsets->dtype);
  clops_ints shape = CLOPS_INTS(starts.shape[0], weight->shape[1]);
  TRY(call_result(call, out, layout_contiguous(weight->dtype, shape)));
  TRY(call_result(call, offset2bag, layout_contiguous(integers, shape_of(indices))));
  TRY(call_result(call, bag_size, layout_contiguous(integers, shape_of(offsets))));
  TRY(call_result(call, max_indices,
                  layout_contiguous(integers, mode == BAG_MAX ? shape : CLOPS_INTS(0))));

  TRY(input_as(call, indices, integers, &entries));
  TRY(input_as(call, &starts, integers, &starts));
  if (include_last_offset) {
    TRY(clops_view_select(bag_size, 0, -1, &spare_size));
    TRY(fill_tensor(call, &spare_size, clops_int(0)));
  }
  return sum_bags(call, (bag_sums){.entries = {weight, &entries, padding_idx},
                                   .mode = (bag_mode)mode,
                                   .offsets = &starts,
                                   .out = out,
                                   .weights = per_sample_weights,
                                   .bag_of = offset2bag,
                                   .sizes = bag_size,
                                   .winners = mode == BAG_MAX ? max_indices : NULL});
}

OPERATOR(embedding_bag_per_sample_weights_backward,
         "aten._embedding_bag_per_sample_weights_backward.default", FLOATS, (TENSOR, grad),
         (TENSOR, weight), (INDICES, indices), (INDICES, offsets), (INDICES, offset2bag),
         (INT, mode), (INT, padding_idx, INT(-1)), (RESULT, out)) {
  REQUIRE(mode == BAG_SUM, "mode is %" PRId64 ", but per-sample weights need 0 (sum)", mode);
  TRY(check_bags(weight, indices, offsets));
  TRY(check_rank("grad", grad, 2));
  TRY(check_shape("grad", grad, CLOPS_INTS(grad->shape[0], weight->shape[1])));
  TRY(check_dtype("weight", weight, grad->dtype));
  clops_dtype integers = dtype_promote(indices->dtype, offsets->dtype);
  TRY(check_dtype("offset2bag", offset2bag, integers));
  TRY(check_shape("offset2bag", offset2bag, shape_of(indices)));
  TRY(call_result(call, out, layout_contiguous(grad->dtype, shape_of(indices))));
  clops_tensor entries;
  TRY(input_as(call, indices, integers, &entries));
  return bag_dot(call, &(bag_entries){weight, &entries, padding_idx}, grad, offset2bag, out);
}

/* The gradient of the table that bags of embeddings were taken from. */
#include "dispatch/operator.h"
#include "engines/bag/bag.h"
#include "engines/index/index.h"
#include "engines/map/copy.h"
#include "engines/map/map.h"

/* A temporary with the slice of `table` that belongs to each entry's bag. */
static clops_status take_by_bag(op_call *call, const clops_tensor *table,
                                const clops_tensor *bag_of, clops_tensor *taken) {
  selection chosen;
  TRY(select_slices(table, bag_of, (int[]){0}, 1, &chosen));
  TRY(call_temporary(call, layout_contiguous(table->dtype, selected_shape(&chosen)), taken));
  return index_take(call, &chosen, table, taken);
}

/* Each entry's share of its bag's gradient, unrounded. `sizes` is for means. */
static clops_status find_shares(op_call *call, const clops_tensor *grad, const clops_tensor *bag_of,
                                const clops_tensor *sizes, const clops_tensor *weights,
                                clops_tensor *shares) {
  clops_tensor rows, own_sizes, column;
  TRY(take_by_bag(call, grad, bag_of, &rows));
  TRY(call_temporary(call, layout_like(dtype_computed_as(grad->dtype), &rows), shares));
  if (!sizes && !weights)
    return copy_tensor(call, &rows, shares);
  if (sizes)
    TRY(take_by_bag(call, sizes, bag_of, &own_sizes));
  TRY(clops_view_unsqueeze(sizes ? &own_sizes : weights, 1, &column));
  map job = {.expression = sizes ? "QUOTIENT(a, b)" : "a * b",
             .dtype = shares->dtype,
             .inputs = {clops_tensor_value(&rows), clops_tensor_value(&column)}};
  return map_run(call, &job, shares);
}

static clops_status add_shares(op_call *call, const clops_tensor *shares,
                               const clops_tensor *indices, int64_t padding, bool averages,
                               const clops_tensor *out) {
  clops_tensor positions, offsets, sums = *out;
  if (out->dtype != shares->dtype)
    TRY(call_temporary(call, layout_contiguous(shares->dtype, shape_of(out)), &sums));
  TRY(bag_invert(call, indices, out->shape[0], padding, &positions, &offsets));
  TRY(bag_sum(call, &(bag_sums){.entries = {shares, &positions, -1},
                                .mode = averages ? BAG_MEAN : BAG_SUM,
                                .offsets = &offsets,
                                .out = &sums}));
  return out->dtype == sums.dtype ? CLOPS_OK : copy_tensor(call, &sums, out);
}

/* An empty bag has the winner -1, and adds 0 to the first row. */
static clops_status add_to_winners(op_call *call, const clops_tensor *grad,
                                   const clops_tensor *winners, const clops_tensor *out) {
  clops_tensor rows, terms;
  TRY(call_temporary(call, layout_contiguous(winners->dtype, shape_of(grad)), &rows));
  TRY(call_temporary(call, layout_contiguous(grad->dtype, shape_of(grad)), &terms));
  map job = {.expression = "a == -1 ? 0 : a",
             .dtype = rows.dtype,
             .inputs = {clops_tensor_value(winners)}};
  TRY(map_run(call, &job, &rows));
  job = (map){.expression = "a == -1 ? 0 : b",
              .dtype = grad->dtype,
              .inputs = {clops_tensor_value(winners), clops_tensor_value(grad)},
              .unconverted = INPUT_A};
  TRY(map_run(call, &job, &terms));
  selection chosen = {.rank = 2,
                      .shape = {grad->shape[0], grad->shape[1]},
                      .along = {NO_DIMENSION, 1},
                      .lookup_count = 1,
                      .lookups = {{0, rows}}};
  TRY(fill_tensor(call, out, clops_int(0)));
  return index_add(call, &chosen, out, &terms, clops_int(1), out);
}

static clops_status check_integers(const char *name, const clops_tensor *tensor, clops_ints shape) {
  TRY(check_indices(name, tensor));
  return check_shape(name, tensor, shape);
}

OPERATOR(embedding_bag_backward, "aten._embedding_bag_backward.default", FLOATS, (TENSOR, grad),
         (INDICES, indices), (INDICES, offsets), (INDICES, offset2bag), (TENSOR, bag_size),
         (INDICES, maximum_indices), (INT, num_weights), (BOOL, scale_grad_by_freq), (INT, mode),
         (BOOL, sparse), (TENSOR_OR_NONE, per_sample_weights), (INT, padding_idx, INT(-1)),
         (RESULT, out)) {
  if (sparse)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "sparse is set, but only dense gradients are computed");
  REQUIRE(grad->rank == 2, "grad has the shape %s, but must be a matrix", SHAPE_TEXT(grad));
  REQUIRE(mode >= BAG_SUM && mode <= BAG_MAX,
          "mode is %" PRId64 ", but must be 0 (sum), 1 (mean) or 2 (max)", mode);
  REQUIRE(!per_sample_weights || mode == BAG_SUM, "per_sample_weights needs mode 0 (sum)");
  clops_ints entries = CLOPS_INTS(element_count(indices));
  TRY(check_integers("indices", indices, entries));
  TRY(check_integers("offset2bag", offset2bag, entries));
  TRY(check_if_given("per_sample_weights", per_sample_weights, entries, grad->dtype));
  if (mode == BAG_MEAN)
    TRY(check_integers("bag_size", bag_size,
                       CLOPS_INTS(larger(element_count(offsets), grad->shape[0]))));
  if (mode == BAG_MAX)
    TRY(check_integers("maximum_indices", maximum_indices, shape_of(grad)));
  clops_tensor layout, shares;
  TRY(layout_from_sizes("num_weights", grad->dtype, CLOPS_INTS(num_weights, grad->shape[1]),
                        &layout));
  REQUIRE(num_weights > 0 || element_count(indices) == 0,
          "no index is in range for a table of no rows");
  TRY(call_result(call, out, layout));
  if (element_count(grad) == 0 || element_count(indices) == 0)
    return fill_tensor(call, out, clops_int(0));
  if (mode == BAG_MAX)
    return add_to_winners(call, grad, maximum_indices, out);
  TRY(find_shares(call, grad, offset2bag, mode == BAG_MEAN ? bag_size : NULL, per_sample_weights,
                  &shares));
  return add_shares(call, &shares, indices, padding_idx, scale_grad_by_freq, out);
}

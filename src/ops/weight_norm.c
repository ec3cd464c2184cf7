/* Weight norm and its gradients. */
#include "ops/reductions/reduction.h"

/* One number for each slice of `v`, as a view that broadcasts to it. */
static clops_status view_by_slice(const char *name, const clops_tensor *given,
                                  const clops_tensor *v, int64_t dim, clops_tensor *view) {
  *view = *given;
  view->rank = v->rank;
  int64_t longest = 1, stride = 0;
  for (int i = 0; i < given->rank; i++)
    if (given->shape[i] != 1)
      longest = given->shape[i], stride = given->stride[i];
  REQUIRE(longest == v->shape[dim] && element_count(given) == longest,
          "%s has the shape %s, but must be a row of %" PRId64 " numbers", name, SHAPE_TEXT(given),
          v->shape[dim]);
  for (int i = 0; i < v->rank; i++)
    view->shape[i] = i == dim ? longest : 1, view->stride[i] = stride;
  return CLOPS_OK;
}

static clops_status check_weight(const clops_tensor *v, const clops_tensor *g, int64_t dim,
                                 clops_tensor *lengths) {
  REQUIRE(v->rank > 0 && (dim == 0 || dim == v->rank - 1),
          "dim is %" PRId64 ", but must be the first or the last dimension of %s", dim,
          SHAPE_TEXT(v));
  TRY(check_dtype("g", g, v->dtype));
  return view_by_slice("g", g, v, dim, lengths);
}

static unsigned all_but(const clops_tensor *v, int64_t dim) {
  return ((1U << v->rank) - 1) & ~(1U << dim);
}

OPERATOR(weight_norm_interface, "aten._weight_norm_interface.default", FLOATS, (TENSOR, v),
         (TENSOR, g), (INT, dim, INT(0)), (RESULT, w), (RESULT, norms)) {
  clops_tensor lengths, divisors;
  TRY(check_weight(v, g, dim, &lengths));
  TRY(call_result(call, w, layout_contiguous(v->dtype, shape_of(v))));
  TRY(call_result(call, norms, layout_contiguous(dtype_computed_as(v->dtype), shape_of(g))));
  TRY(view_by_slice("norms", norms, v, dim, &divisors));
  reduce_job norm;
  TRY(describe_norm(v, 2, CLOPS_NO_INTS, CLOPS_NO_DTYPE, &norm));
  norm.dims = all_but(v, dim);
  norm.outputs[0] = &divisors;
  TRY(reduce_run(call, &norm));
  map scaling = {.expression = "a * QUOTIENT(b, c)",
                 .dtype = v->dtype,
                 .unrounded = INPUT_C,
                 .inputs = {clops_tensor_value(v), clops_tensor_value(&lengths),
                            clops_tensor_value(&divisors)}};
  return map_run(call, &scaling, w);
}

OPERATOR(weight_norm_interface_backward, "aten._weight_norm_interface_backward.default", FLOATS,
         (TENSOR, grad_w), (TENSOR, saved_v), (TENSOR, saved_g), (TENSOR, saved_norms), (INT, dim),
         (RESULT, grad_v), (RESULT, grad_g)) {
  const clops_tensor *v = saved_v;
  clops_dtype real = dtype_computed_as(grad_w->dtype);
  clops_tensor lengths, norms, of_lengths, unrounded;
  TRY(check_if_given("saved_v", v, shape_of(grad_w), grad_w->dtype));
  TRY(check_weight(v, saved_g, dim, &lengths));
  TRY(check_dtype("saved_norms", saved_norms, real));
  TRY(view_by_slice("saved_norms", saved_norms, v, dim, &norms));
  TRY(call_result(call, grad_v, layout_contiguous(v->dtype, shape_of(v))));
  TRY(call_result(call, grad_g, layout_contiguous(v->dtype, shape_of(saved_g))));
  TRY(view_by_slice("grad_g", grad_g, v, dim, &of_lengths));
  TRY(call_temporary(call, layout_contiguous(real, shape_of(&lengths)), &unrounded));

  reduce_job along; /* The gradient's part along each slice's direction. */
  reduce_begin(&along, REDUCE_SUM, grad_w, v->dtype);
  along.dims = all_but(v, dim);
  along.term.expression = "a * b";
  along.term.inputs[1] = clops_tensor_value(v);
  along.finish.expressions[0] = along.finish.expressions[1] = "QUOTIENT(total, A)";
  along.finish.inputs[0] = clops_tensor_value(&norms);
  along.finish.unrounded = INPUT_A;
  along.outputs[0] = &of_lengths;
  along.outputs[1] = &unrounded;
  TRY(reduce_run(call, &along));
  map across = {.expression = "QUOTIENT(c, d) * (a - b * QUOTIENT(e, d))",
                .dtype = v->dtype,
                .unrounded = INPUT_D | INPUT_E,
                .inputs = {clops_tensor_value(grad_w), clops_tensor_value(v),
                           clops_tensor_value(&lengths), clops_tensor_value(&norms),
                           clops_tensor_value(&unrounded)}};
  return map_run(call, &across, grad_v);
}

/* References of running sums and selections. */
#include "reference/reference.h"

#include <stdlib.h>

/* Lines along one dimension: `inner` of them lie side by side, and each is a unit. */
typedef struct lines {
  const host_tensor *self;
  int dim;
  int64_t length, inner;
} lines;

static lines *lines_of(reference_call *call) {
  return reference_state(call, sizeof(lines));
}

static bool plan_lines(reference_call *call) {
  lines *all = lines_of(call);
  all->self = tensor_argument(call, "self");
  const extents *shape = &all->self->shape;
  all->dim = extents_dim(shape, integer_argument(call, "dim"));
  if (all->dim < 0)
    return refuse_call(call, "the dimension is out of range");
  all->length = shape->rank > 0 ? shape->size[all->dim] : 1;
  all->inner = extents_product(shape, all->dim + 1, shape->rank);
  return split_into(call, EXTENTS(extents_product(shape, 0, all->dim), all->inner), all->length);
}

/* In a tensor that is like the input, but whose lines have this length. */
static int64_t position_in_line(const lines *all, int64_t length, int64_t line, int64_t index) {
  return (line / all->inner * length + index) * all->inner + line % all->inner;
}

static clops_dtype cumsum_dtype(const reference_call *call) {
  clops_dtype own = tensor_argument(call, "self")->dtype;
  if (has_argument(call, "dtype"))
    return value_argument(call, "dtype").as.dtype;
  return holds_integers(own) ? CLOPS_I64 : own;
}

static bool plan_cumsum(reference_call *call) {
  if (cumsum_dtype(call) == CLOPS_B8 || holds_complex(cumsum_dtype(call)))
    return refuse_call(call, "the sums must be integers or floats");
  declare_result(call, cumsum_dtype(call), tensor_argument(call, "self")->shape);
  return plan_lines(call);
}

static void cumsum_of_line(reference_call *call, int64_t line) {
  const lines *all = lines_of(call);
  clops_dtype dtype = cumsum_dtype(call);
  sum_of_terms sum = {0};
  int64_t whole_sum = 0;
  FOR_SAMPLED(i, call, all->length) {
    while (sum.length <= i) {
      int64_t next = position_in_line(all, all->length, line, sum.length);
      number term = number_cast(number_at(all->self, next), dtype);
      add_term(&sum, term.real);
      whole_sum = wrapping_add(whole_sum, term.integer);
    }
    int64_t position = position_in_line(all, all->length, line, i);
    if (holds_integers(dtype))
      expect_exact(call, 0, position, integer_number(whole_sum));
    else
      expect_sum(call, 0, position, sum);
  }
}

REFERENCE(cumsum, "aten.cumsum.default", .plan = plan_cumsum, .unit = cumsum_of_line)

static void cumprod_of_line(reference_call *call, int64_t line) {
  const lines *all = lines_of(call);
  clops_dtype dtype = cumsum_dtype(call);
  number product = integer_number(1);
  int64_t taken = 0;
  FOR_SAMPLED(i, call, all->length) {
    for (; taken <= i; taken++) {
      number factor =
          number_cast(number_at(all->self, position_in_line(all, all->length, line, taken)), dtype);
      product.real *= factor.real;
      product.integer = wrapping_multiply(product.integer, factor.integer);
    }
    int64_t position = position_in_line(all, all->length, line, i);
    if (holds_integers(dtype))
      expect_integer(call, 0, position, product.integer);
    else
      expect_real(call, 0, position, product.real, fabs(product.real), taken);
  }
}

REFERENCE(cumprod, "aten.cumprod.default", .plan = plan_cumsum, .unit = cumprod_of_line)

static bool plan_topk(reference_call *call) {
  if (!plan_lines(call))
    return false;
  const lines *all = lines_of(call);
  int64_t k = integer_argument(call, "k");
  if (all->self->dtype == CLOPS_B8 || holds_complex(all->self->dtype))
    return refuse_call(call, "the elements must be integers or floats");
  if (k < 0 || k > all->length)
    return refuse_call(call, "k is out of range");
  extents shape = all->self->shape;
  if (shape.rank > 0)
    shape.size[all->dim] = k;
  declare_result(call, all->self->dtype, shape);
  declare_result(call, CLOPS_I64, shape);
  return true;
}

typedef struct candidate {
  double real;
  int64_t integer, index;
} candidate;

/* NaN is the greatest. Integers that round to one double differ in `integer`. */
static int compare_values(const candidate *a, const candidate *b) {
  if (isnan(a->real) || isnan(b->real))
    return !!isnan(a->real) - !!isnan(b->real);
  if (a->real != b->real)
    return a->real > b->real ? 1 : -1;
  return (a->integer > b->integer) - (a->integer < b->integer);
}

/* PyTorch leaves the order of ties open, and libclops promises that of their indices. */
static int or_by_index(int order, const candidate *a, const candidate *b) {
  return order ? order : (a->index > b->index) - (a->index < b->index);
}

static int least_first(const void *a, const void *b) {
  return or_by_index(compare_values(a, b), a, b);
}

static int greatest_first(const void *a, const void *b) {
  return or_by_index(compare_values(b, a), a, b);
}

static void topk_of_line(reference_call *call, int64_t line) {
  const lines *all = lines_of(call);
  candidate *sorted = allocate((size_t)all->length, sizeof *sorted);
  for (int64_t i = 0; i < all->length; i++) {
    number value = number_at(all->self, position_in_line(all, all->length, line, i));
    sorted[i] = (candidate){value.real, value.is_integer ? value.integer : 0, i};
  }
  qsort(sorted, (size_t)all->length, sizeof *sorted,
        flag_argument(call, "largest") || flag_argument(call, "descending") ? greatest_first
                                                                            : least_first);
  int64_t k = all->self->shape.rank > 0 ? result_extents(call, 0)->size[all->dim] : 1;
  FOR_SAMPLED(i, call, k) {
    int64_t from = position_in_line(all, all->length, line, sorted[i].index);
    expect_exact(call, 0, position_in_line(all, k, line, i), number_at(all->self, from));
    expect_integer(call, 1, position_in_line(all, k, line, i), sorted[i].index);
  }
  free(sorted);
}

REFERENCE(topk, "aten.topk.default", .plan = plan_topk, .unit = topk_of_line)

static bool plan_sort(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  declare_result(call, self->dtype, self->shape);
  declare_result(call, CLOPS_I64, self->shape);
  return holds_complex(self->dtype) ? refuse_call(call, "complex numbers have no order")
                                    : plan_lines(call);
}

REFERENCE(sort, "aten.sort.stable", .plan = plan_sort, .unit = topk_of_line)

/* The positions of the elements that are not 0. */
static int64_t **found_positions(reference_call *call) {
  return reference_state(call, sizeof(int64_t *));
}

static bool plan_nonzero(reference_call *call) {
  const host_tensor *self = tensor_argument(call, "self");
  int64_t *found = reference_memory(call, (size_t)self->count, sizeof *found), count = 0;
  for (int64_t position = 0; position < self->count; position++)
    if (real_at(self, position) != 0)
      found[count++] = position;
  *found_positions(call) = found;
  declare_result(call, CLOPS_I64, EXTENTS(count, self->shape.rank));
  return split_into(call, EXTENTS(count), 1);
}

static void coordinates(reference_call *call, int64_t row) {
  const extents *shape = &tensor_argument(call, "self")->shape;
  int64_t index[CLOPS_MAX_RANK];
  extents_index(shape, (*found_positions(call))[row], index);
  for (int dim = 0; dim < shape->rank; dim++)
    expect_integer(call, 0, row * shape->rank + dim, index[dim]);
}

REFERENCE(nonzero, "aten.nonzero.default", .plan = plan_nonzero, .unit = coordinates)

static bool plan_isin(reference_call *call) {
  const host_tensor *elements = tensor_argument(call, "elements");
  const host_tensor *tests = tensor_argument(call, "test_elements");
  if (elements->dtype == CLOPS_B8 || holds_complex(elements->dtype) || tests->dtype == CLOPS_B8 ||
      holds_complex(tests->dtype))
    return refuse_call(call, "both tensors must hold real numbers");
  declare_result(call, CLOPS_B8, elements->shape);
  return split_by_element(call, 0, tests->count + 1);
}

static void isin(reference_call *call, int64_t position) {
  const host_tensor *elements = tensor_argument(call, "elements");
  const host_tensor *tests = tensor_argument(call, "test_elements");
  clops_dtype dtype = promoted_dtype(elements->dtype, tests->dtype);
  number own = number_cast(number_at(elements, position), dtype);
  bool found = false;
  for (int64_t i = 0; i < tests->count; i++) {
    number other = number_cast(number_at(tests, i), dtype);
    found |= own.is_integer ? own.integer == other.integer : own.real == other.real;
  }
  expect_integer(call, 0, position, found != flag_argument(call, "invert"));
}

REFERENCE(isin, "aten.isin.Tensor_Tensor", .plan = plan_isin, .unit = isin)

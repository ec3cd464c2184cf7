/* References of the greatest and least elements and their places, and of `any` and `all`. */
#include "reference/slices.h"

typedef struct extreme {
  bool greatest, gives_value, gives_index;
} extreme;

static bool plan_extreme(reference_call *call) {
  const extreme *wanted = reference_variant(call);
  if (!plan_slices(call))
    return false;
  const slices *all = slices_of(call);
  if (all->length == 0)
    return refuse_call(call, "there is no element to choose");
  if (!wanted->gives_value && all->dtype == CLOPS_B8)
    return refuse_call(call, "booleans are not allowed");
  if (wanted->gives_value)
    declare_result(call, all->dtype, all->result);
  if (wanted->gives_index)
    declare_result(call, CLOPS_I64, all->result);
  return true;
}

static bool is_less(number a, number b) {
  return a.is_integer ? a.integer < b.integer : a.real < b.real;
}

static void extreme_of_slice(reference_call *call, int64_t slice) {
  const extreme *wanted = reference_variant(call);
  const slices *all = slices_of(call);
  number best = slice_element(all, slice, 0);
  int64_t index = 0;
  for (int64_t i = 1; i < all->length && !isnan(best.real); i++) {
    number next = slice_element(all, slice, i);
    if (isnan(next.real) || (wanted->greatest ? is_less(best, next) : is_less(next, best))) {
      best = next;
      index = i;
    }
  }
  if (wanted->gives_value)
    expect_exact(call, 0, slice, best);
  if (wanted->gives_index)
    expect_integer(call, wanted->gives_value, slice, index);
}

#define EXTREME_REFERENCE(identifier, aten_name, ...)                                              \
  REFERENCE(identifier, aten_name, .plan = plan_extreme, .unit = extreme_of_slice,                 \
            .variant = &(const extreme){__VA_ARGS__})

EXTREME_REFERENCE(max, "aten.max.default", .greatest = true, .gives_value = true)
EXTREME_REFERENCE(amax, "aten.amax.default", .greatest = true, .gives_value = true)
EXTREME_REFERENCE(max_dim, "aten.max.dim", .greatest = true, .gives_value = true,
                  .gives_index = true)
EXTREME_REFERENCE(argmax, "aten.argmax.default", .greatest = true, .gives_index = true)
EXTREME_REFERENCE(min, "aten.min.default", .gives_value = true)
EXTREME_REFERENCE(amin, "aten.amin.default", .gives_value = true)
EXTREME_REFERENCE(min_dim, "aten.min.dim", .gives_value = true, .gives_index = true)
EXTREME_REFERENCE(argmin, "aten.argmin.default", .gives_index = true)

/* The variants: the truth of an element that decides the answer. */
static const bool any_true = true, any_false = false;

static bool plan_truth(reference_call *call) {
  host_tensor *self = tensor_argument(call, "self");
  if (!plan_slices(call))
    return false;
  double rare = 1 / ((double)slices_of(call)->length + 1);
  if (self->dtype == CLOPS_B8) /* So that the answer hangs on an element or two. */
    draw_ones(self, reference_variant(call) == &any_true ? rare : 1 - rare);
  declare_result(call, self->dtype == CLOPS_U8 ? CLOPS_U8 : CLOPS_B8, slices_of(call)->result);
  return true;
}

static void truth_of_slice(reference_call *call, int64_t slice) {
  const slices *all = slices_of(call);
  bool decisive = *(const bool *)reference_variant(call), found = false;
  for (int64_t i = 0; i < all->length && !found; i++)
    found = (slice_element(all, slice, i).real != 0) == decisive;
  expect_integer(call, 0, slice, found == decisive);
}

#define TRUTH_REFERENCE(identifier, aten_name, decisive)                                           \
  REFERENCE(identifier, aten_name, .plan = plan_truth, .unit = truth_of_slice,                     \
            .variant = &(decisive))

TRUTH_REFERENCE(any, "aten.any.default", any_true)
TRUTH_REFERENCE(any_dim, "aten.any.dim", any_true)
TRUTH_REFERENCE(any_dims, "aten.any.dims", any_true)
TRUTH_REFERENCE(all, "aten.all.default", any_false)
TRUTH_REFERENCE(all_dim, "aten.all.dim", any_false)
TRUTH_REFERENCE(all_dims, "aten.all.dims", any_false)

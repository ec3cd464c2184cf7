/* Finds the numbers in a case that are sizes. This is all that shrinking knows about operators. */
#include "cases/sizes.h"

#include "cases/resize.h"

#include <string.h>

/* A larger number stands for "to the end". */
#define LARGEST_SIZE (INT64_C(1) << 48)

/* Integer arguments, by their names in ATen's schemas, that are sizes or positions within one. */
static const char *const size_names[] = {
    "size",        "input_size", "input_sizes", "output_size", "normalized_shape",
    "bias_sizes",  "repeats",    "split_size",  "split_sizes", "groups",
    "N",           "C",          "HxW",         "k",           "num_weights",
    "hidden_size", "start",      "end",         "index"};

static const char *const weight_names[] = {"weight",           "bias",         "bias_sizes",
                                           "normalized_shape", "running_mean", "running_var",
                                           "save_mean",        "save_invstd"};

static bool is_among(const char *name, const char *const *names, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (strcmp(name, names[i]) == 0)
      return true;
  return false;
}

typedef struct place_list {
  size_place *places;
  size_t count, capacity;
  bool has_batch;
} place_list;

static void add_place(place_list *list, size_place place) {
  if (*place.size < 2 || *place.size > LARGEST_SIZE)
    return;
  list->places = grow_array(list->places, &list->capacity, list->count + 1, sizeof place);
  list->places[list->count++] = place;
}

/* The batch is the first dimension of the first tensor of data that has more than one. */
static void add_dimensions(place_list *list, clops_tensor *layout, bool of_weights) {
  bool has_batch = !list->has_batch && !of_weights && layout->rank > 1;
  list->has_batch |= has_batch;
  int32_t count =
      of_weights && layout->rank > 2 ? 2 : layout->rank; /* A filter keeps its window. */
  for (int32_t d = 0; d < count; d++)
    add_place(list, (size_place){&layout->shape[d], d, layout->rank - 1 - d, of_weights,
                                 is_outermost(layout, d), has_batch && d == 0});
}

static void add_integers(place_list *list, clops_value *value, bool of_weights) {
  if (value->kind == CLOPS_KIND_INT)
    add_place(list, (size_place){&value->as.integer, NO_POSITION, NO_POSITION, false, true, false});
  int count = value->kind == CLOPS_KIND_INTS ? (int)value->as.ints.count : 0;
  for (int i = 0; i < count; i++)
    add_place(list, (size_place){(int64_t *)&value->as.ints.data[i], i, count - 1 - i, of_weights,
                                 i == 0, false});
}

/* A matrix product's rows are no batch: with two left, it would test only the edge of a tile. */
static bool is_matrix_product(const case_arguments *bound) {
  const case_value *right = case_argument(bound, "mat2");
  return right && right->tensor_count == 1 && right->tensors->layout.rank == 2;
}

size_place *find_sizes(case_arguments *bound, size_t *count) {
  place_list list = {.has_batch = is_matrix_product(bound)};
  for (size_t i = 0; i < bound->count; i++) {
    case_value *argument = &bound->values[i];
    bool of_weights = is_among(argument->keyword, weight_names, COUNT_OF(weight_names));
    for (size_t t = 0; t < argument->tensor_count; t++)
      add_dimensions(&list, &argument->tensors[t].layout, of_weights);
    if (is_among(argument->keyword, size_names, COUNT_OF(size_names)))
      add_integers(&list, &argument->value, of_weights);
  }
  *count = list.count;
  return list.places;
}

/* The layout that the arguments `size` and `stride` spell out, as those of as_strided do. */
static bool spelled_layout(const case_arguments *bound, clops_tensor *layout) {
  const case_value *size = case_argument(bound, "size"), *stride = case_argument(bound, "stride");
  if (!size || !stride || size->value.kind != CLOPS_KIND_INTS ||
      stride->value.kind != CLOPS_KIND_INTS)
    return false;
  size_t rank = size->value.as.ints.count;
  if (rank > CLOPS_MAX_RANK || rank != stride->value.as.ints.count)
    return false;
  *layout = (clops_tensor){.rank = (int32_t)rank};
  memcpy(layout->shape, size->value.as.ints.data, rank * sizeof(int64_t));
  memcpy(layout->stride, stride->value.as.ints.data, rank * sizeof(int64_t));
  return true;
}

void fit_strides(const case_arguments *original, case_arguments *resized) {
  for (size_t i = 0; i < original->count; i++)
    for (size_t t = 0; t < original->values[i].tensor_count; t++)
      resize_layout(&original->values[i].tensors[t].layout, &resized->values[i].tensors[t].layout);
  clops_tensor before, after;
  if (spelled_layout(original, &before) && spelled_layout(resized, &after)) {
    resize_layout(&before, &after);
    memcpy((int64_t *)case_argument(resized, "stride")->value.as.ints.data, after.stride,
           (size_t)after.rank * sizeof(int64_t));
  }
}

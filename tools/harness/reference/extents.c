/* Shapes, and the two ways to name an element. */
#include "reference/extents.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool extents_from(clops_ints sizes, extents *shape) {
  if (sizes.count > CLOPS_MAX_RANK)
    return false;
  *shape = (extents){.rank = (int)sizes.count};
  for (int dim = 0; dim < shape->rank; dim++) {
    if (sizes.data[dim] < 0)
      return false;
    shape->size[dim] = sizes.data[dim];
  }
  return true;
}

extents extents_of(const clops_tensor *tensor) {
  extents shape = {.rank = tensor->rank};
  memcpy(shape.size, tensor->shape, (size_t)shape.rank * sizeof(int64_t));
  return shape;
}

bool extents_equal(const extents *a, const extents *b) {
  return a->rank == b->rank && memcmp(a->size, b->size, (size_t)a->rank * sizeof(int64_t)) == 0;
}

int64_t extents_product(const extents *shape, int first, int end) {
  int64_t product = 1;
  for (int dim = first; dim < end && dim < shape->rank; dim++)
    product *= shape->size[dim];
  return product;
}

int64_t extents_count(const extents *shape) {
  return extents_product(shape, 0, shape->rank);
}

int64_t extents_position(const extents *shape, const int64_t *index) {
  int64_t position = 0;
  for (int dim = 0; dim < shape->rank; dim++)
    position = position * shape->size[dim] + index[dim];
  return position;
}

void extents_index(const extents *shape, int64_t position, int64_t *index) {
  for (int dim = shape->rank - 1; dim >= 0; dim--) {
    index[dim] = position % shape->size[dim];
    position /= shape->size[dim];
  }
}

static int64_t size_from_end(const extents *shape, int back) {
  return back <= shape->rank ? shape->size[shape->rank - back] : 1;
}

bool extents_broadcast(extents *shape, const extents *other) {
  extents wide = {.rank = shape->rank > other->rank ? shape->rank : other->rank};
  for (int back = 1; back <= wide.rank; back++) {
    int64_t a = size_from_end(shape, back), b = size_from_end(other, back);
    if (a != b && a != 1 && b != 1)
      return false;
    wide.size[wide.rank - back] = a == 1 ? b : a;
  }
  *shape = wide;
  return true;
}

int64_t extents_narrow_position(const extents *shape, const extents *wide, int64_t position) {
  int64_t narrow = 0, step = 1;
  for (int back = 1; back <= shape->rank; back++) {
    if (size_from_end(shape, back) != 1)
      narrow += position % size_from_end(wide, back) * step;
    position /= size_from_end(wide, back);
    step *= size_from_end(shape, back);
  }
  return narrow;
}

int extents_dim(const extents *shape, int64_t dim) {
  int rank = shape->rank > 0 ? shape->rank : 1;
  return dim < -rank || dim >= rank ? -1 : (int)(dim < 0 ? dim + rank : dim);
}

list_text list_as_text(const int64_t *values, int count) {
  list_text list = {"["};
  size_t length = 1;
  for (int i = 0; i < count; i++)
    length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s%" PRId64,
                               i > 0 ? ", " : "", values[i]);
  list.text[length] = ']';
  return list;
}

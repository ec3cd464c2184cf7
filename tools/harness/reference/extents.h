/*
 * Shapes. An element is named by its `index`, one coordinate per dimension, or by its `position`
 * in row-major order. Neither depends on strides.
 */
#ifndef REFERENCE_EXTENTS_H
#define REFERENCE_EXTENTS_H

#include <clops/tensor.h>

typedef struct extents {
  int rank;
  int64_t size[CLOPS_MAX_RANK];
} extents;

#define EXTENTS(...) ((extents){(int)CLOPS_INTS(__VA_ARGS__).count, {__VA_ARGS__}})
#define NO_EXTENTS ((extents){0})

/* False if the list is too long or has a negative size. */
bool extents_from(clops_ints sizes, extents *shape);

extents extents_of(const clops_tensor *tensor);
bool extents_equal(const extents *a, const extents *b);
int64_t extents_count(const extents *shape);

/* The product of the sizes from dimension `first` up to, but without, `end`. */
int64_t extents_product(const extents *shape, int first, int end);

int64_t extents_position(const extents *shape, const int64_t *index);
void extents_index(const extents *shape, int64_t position, int64_t *index);

/* Widens `shape` so that `other` broadcasts to it. False if they disagree. */
bool extents_broadcast(extents *shape, const extents *other);

/* The position in `shape` that broadcasts to `position` in `wide`. */
int64_t extents_narrow_position(const extents *shape, const extents *wide, int64_t position);

/* `dim` counted from the front, or -1 if out of range. Rank 0 counts as rank 1, as in PyTorch. */
int extents_dim(const extents *shape, int64_t dim);

/* "[2, 3]", for messages. */
typedef struct list_text {
  char text[CLOPS_MAX_RANK * 22 + 3];
} list_text;
list_text list_as_text(const int64_t *values, int count);

#endif

/* The sizes and strides that the kernels of the bag engine get. */
#ifndef BAG_SHAPE_H
#define BAG_SHAPE_H

#include "common/walk.h"

typedef struct row_strides {
  int64_t row, column;
} row_strides;

typedef struct bag_shape {
  int64_t rows, padding;          /* Of the table. */
  int64_t bags, offsets, entries; /* A bag without a next offset ends with the entries. */
  divisor vectors;                /* In a row. */
  row_strides table, out, winners;
  int64_t indices_stride, offsets_stride, weights_stride, bag_of_stride, sizes_stride;
  int32_t slice_bits, averages;
} bag_shape;

typedef struct dot_shape {
  int64_t rows, padding, bags, entries, vectors;
  row_strides table, grad;
  int64_t indices_stride, bag_of_stride, out_stride;
} dot_shape;

#endif

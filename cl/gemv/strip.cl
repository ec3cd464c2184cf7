/* Where a strip lies, and how its sums become the result. */
#include "common/walk.cl"
#include "gemv/problem.h"
#include "tile/quantised.cl"

#define GEMV_PARAMETERS                                                                            \
  gemv_problem problem, INPUT(T, a), QUANTISED_PARAMETERS, OUTPUT(T, out), INPUT(T, bias),         \
      float alpha, float beta

INLINE index_t offset_in(matrix_strides strides, index_t matrix, index_t row, index_t column) {
  return matrix * (index_t)strides.batch + row * (index_t)strides.row +
         column * (index_t)strides.column;
}

/* For a kernel that has GEMV_PARAMETERS. */
#define WRITE_RESULT(matrix, row, column, product)                                                 \
  WRITE(T, out + out_offset + offset_in(problem.out, matrix, row, column),                         \
        (product) + (bias ? beta * READ(T, bias + bias_offset +                                    \
                                               offset_in(problem.bias, matrix, row, column))       \
                          : 0))

/* What multiplies a column's sums, where the values of int8 were summed without their scale. */
#define FACTOR_OF(column) (WEIGHT_BITS == 8 ? READ(T, scales + scales_offset + (column)) : alpha)

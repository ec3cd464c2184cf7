/* Where a strip lies, and how its sums become the result. */
#include "common/vectors.cl"
#include "common/walk.cl"
#include "gemv/problem.h"

#define RESULT_PARAMETERS OUTPUT(T, out), INPUT(T, bias), float alpha, float beta

typedef struct strip_place {
  index_t matrix, column;
} strip_place;

INLINE void place_strip(strip_place *place, const gemv_problem *problem, index_t strip) {
  place->column = take_digit(&strip, problem->strips) * COLUMNS;
  place->matrix = strip;
}

INLINE index_t offset_in(matrix_strides strides, index_t matrix, index_t row, index_t column) {
  return matrix * (index_t)strides.batch + row * (index_t)strides.row +
         column * (index_t)strides.column;
}

#define WRITE_RESULT(matrix, row, column, sum)                                                     \
  WRITE(T, out + out_offset + offset_in(problem.out, matrix, row, column),                         \
        alpha * (sum) + (bias ? beta * READ(T, bias + bias_offset +                                \
                                                   offset_in(problem.bias, matrix, row, column))   \
                              : 0))

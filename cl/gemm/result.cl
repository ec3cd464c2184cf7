/* Scaling sums, adding the bias and storing: OUT_VECTOR adjacent columns at a time. */
#include "common/vectors.cl"
#include "gemm/problem.h"

typedef VALUE(OUT) sum_t;

#define RESULT_PARAMETERS OUTPUT(OUT, out), INPUT(OUT, bias), sum_t alpha, sum_t beta

typedef struct result_writer {
  global OUT *out;
  global const OUT *bias;
  index_t out_row_stride, bias_row_stride, bias_column_stride;
  sum_t alpha, beta, column_bias[OUT_VECTOR];
} result_writer;

/* A writer for the columns from `column` on, which exist, of one matrix of the batch. */
#define OPEN_COLUMNS(problem, matrix, column)                                                      \
  open_columns(out + out_offset, bias + bias_offset, alpha, beta, (problem).out, (problem).bias,   \
               matrix, column)

INLINE result_writer open_columns(global OUT *out, global const OUT *bias, sum_t alpha, sum_t beta,
                                  gemm_strides to, gemm_strides from, index_t matrix,
                                  index_t column) {
  result_writer writer = {out + (matrix * (index_t)to.batch + column * (index_t)to.column),
                          bias + (matrix * (index_t)from.batch + column * (index_t)from.column),
                          to.row,
                          from.row,
                          from.column,
                          alpha,
                          beta};
  UNROLL
  for (int i = 0; i < OUT_VECTOR; i++)
    if (BIAS == BIAS_PER_COLUMN)
      writer.column_bias[i] = beta * READ(OUT, writer.bias + i * writer.bias_column_stride);
  return writer;
}

INLINE void write_row(const result_writer *writer, index_t row, const sum_t *sums) {
  sum_t values[OUT_VECTOR];
  UNROLL
  for (int i = 0; i < OUT_VECTOR; i++) {
    values[i] = writer->alpha * sums[i];
    if (BIAS == BIAS_PER_COLUMN)
      values[i] += writer->column_bias[i];
    if (BIAS == BIAS_ANY)
      values[i] += writer->beta * READ(OUT, writer->bias + (row * writer->bias_row_stride +
                                                            i * writer->bias_column_stride));
  }
  STORE(OUT, writer->out + row * writer->out_row_stride, values, OUT_VECTOR);
}

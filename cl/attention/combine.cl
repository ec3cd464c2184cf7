/* Joins the splits of a forward pass, in a fixed order. A group takes one query. */
#include "attention/job.cl"

KERNEL attention_combine(ATTENTION_PARAMETERS) {
  OPEN_JOB(job);
  index_t batch = GROUP_ID;
  int query_row = take_digit(&batch, problem.items), head = take_digit(&batch, problem.row_heads);
  int splits = problem.splits.value, size = problem.value_size;
  for (int column = LOCAL_ID; column < size; column += GROUP) {
    float most = -FLT_MAX, sum = 0, total = 0, unit = problem.exponent_unit;
#pragma unroll 8
    for (int split = 0; split < splits; split++) {
      global const float *partial = partial_of(&job, batch, head, query_row, split);
      float greater = fmax(most, partial[size]);
      float rescale = quick_exp2((most - greater) * unit),
            share = quick_exp2((partial[size] - greater) * unit);
      sum = sum * rescale + share * partial[column];
      total = total * rescale + share * partial[size + 1];
      most = greater;
    }
    WRITE(T, job.result + offset_of_row(&problem.results[0], batch, head, query_row) + column,
          sum * normaliser(total));
  }
}

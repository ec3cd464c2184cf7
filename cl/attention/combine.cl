/* Joins the parts that attention/decode has left, in a fixed order. A group takes one query. */
#include "arch/math.cl"
#include "attention/job.cl"

KERNEL attention_combine(ATTENTION_PARAMETERS) {
  OPEN_JOB(job);
  int parts = problem.parts.value, pitch = problem.statistics_pitch, size = problem.value_size;
  global const float *partials = statistics + GROUP_ID * parts * pitch;
  index_t batch = GROUP_ID;
  int row = take_digit(&batch, problem.items), head = take_digit(&batch, problem.row_heads);
  for (int column = LOCAL_ID; column < size; column += GROUP) {
    float most = -FLT_MAX, sum = 0, total = 0, unit = problem.exponent_unit;
#pragma unroll 8
    for (int part = 0; part < parts; part++) {
      global const float *partial = partials + part * pitch;
      float greater = fmax(most, partial[size]);
      float rescale = quick_exp2((most - greater) * unit),
            share = quick_exp2((partial[size] - greater) * unit);
      sum = sum * rescale + share * partial[column];
      total = total * rescale + share * partial[size + 1];
      most = greater;
    }
    WRITE(T, job.result + offset_of_row(&problem.results[0], batch, head, row) + column,
          total == 0 ? 0 : sum / total);
  }
}

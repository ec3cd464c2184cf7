/* Adds up `count` rows of partial sums, for one or two RESULTS. Either may be null. */
#include "rows/columns.cl"

#define SLICES (GROUP / LANES)
#define BATCH 8

KERNEL rows_add_partials(long count, long length, INPUT(VALUE(SUM), partials), OUTPUT(SUM, first),
                         OUTPUT(SUM, second)) {
  local VALUE(SUM) scratch[COLUMN_SCRATCH(1)];
  int lane = (uint)LOCAL_ID % LANES, slice = (uint)LOCAL_ID / LANES;
  int which = GROUP_ID & (RESULTS - 1);
  index_t rows = count, columns = length, left = (GROUP_ID >> (RESULTS - 1)) * LANES;
  partials += partials_offset + which * rows * columns + min(left + lane, columns - 1);
  VALUE(SUM) total = 0;
  NO_UNROLL
  for (index_t top = slice; top < rows; top += BATCH * SLICES) {
    VALUE(SUM) terms[BATCH];
    UNROLL
    for (int i = 0; i < BATCH; i++)
      terms[i] = partials[min(top + i * SLICES, rows - 1) * columns];
    UNROLL
    for (int i = 0; i < BATCH; i++)
      total += top + i * SLICES < rows ? terms[i] : 0;
  }
  global SUM *to = which ? second : first;
  write_column_sums(to + (which ? second_offset : first_offset) + left, to ? columns - left : 0,
                    &total, 1, LANES, lane, slice, scratch);
}

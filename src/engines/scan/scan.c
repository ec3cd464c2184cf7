/* Planning running sums: a team for each line, and segments where lines are few and long. */
#include "engines/scan/scan.h"

#include "engines/common/lines.h"
#include "engines/map/copy.h"
#include "runtime/tuning/tuning.h"

POWER_OF_TWO_TUNABLE(scan_group, 256, 64, 32, 1024);
/* The adjacent elements that a work-item takes in one round. */
TUNABLE(scan_steps, 4, 4, 1, 16);
/* The least rounds of a segment, which pay for the two launches that segments add. */
TUNABLE(scan_segment_rounds, 8, 8, 2, 1024);

enum { SMALL_TEAM = 32, GROUPS_PER_UNIT = 8, LONGEST_SEGMENT = 1 << 30 };

static int choose_team(const op_call *call, const lines *from, int group, int64_t steps) {
  bool lines_are_adjacent = from->stride > 1 && element_count(&from->starts) >= SMALL_TEAM;
  /* Where each line can have a compute unit, one program serves all lengths. */
  if (!lines_are_adjacent && element_count(&from->starts) <= compute_units(call))
    return group;
  if (lines_are_adjacent || from->length <= 4 * steps)
    return 1;
  return from->length <= SMALL_TEAM * steps ? (int)smaller(SMALL_TEAM, group) : group;
}

/* The running sum at the end of each segment but the last, as a matrix with a row for each line. */
/* NOLINTNEXTLINE(misc-no-recursion): each level is shorter by the length of a segment. */
static clops_status find_carries(op_call *call, enum reducer reducer, const lines *from,
                                 clops_dtype dtype, clops_dtype summand, int64_t segment_length,
                                 clops_tensor *carries) {
  clops_tensor segments = from->starts, sums;
  int dim = segments.rank;
  segments.rank += 2;
  segments.shape[dim] = (from->length - 1) / segment_length;
  segments.stride[dim] = from->stride * segment_length;
  segments.shape[dim + 1] = segment_length;
  segments.stride[dim + 1] = from->stride;
  clops_tensor layout = layout_contiguous(summand, (clops_ints){segments.shape, (size_t)dim + 1});
  TRY(call_temporary(call, layout, &sums));
  TRY(call_temporary(call, layout, carries));
  reduce_job job;
  reduce_begin(&job, reducer, &segments, dtype);
  job.dims = 2U << dim;
  job.outputs[0] = &sums;
  TRY(reduce_run(call, &job));
  return scan_run(call, reducer, &sums, dim, summand, carries);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
clops_status scan_run(op_call *call, enum reducer reducer, const clops_tensor *from, int dim,
                      clops_dtype dtype, const clops_tensor *out) {
  if (element_count(from) == 0)
    return CLOPS_OK;
  lines in = lines_along(from, dim), sums = lines_along(out, dim);
  divisor count = divisor_of(element_count(&in.starts));
  int64_t steps = TUNED(call, scan_steps);
  int group = group_size(call, TUNED(call, scan_group)),
      team = choose_team(call, &in, group, steps);

  int64_t filling = divide_up(compute_units(call) * GROUPS_PER_UNIT * (group / team), count.value);
  int64_t segment_length =
      clamped(round_up(divide_up(in.length, filling), team * steps),
              team * steps * TUNED(call, scan_segment_rounds), LONGEST_SEGMENT);
  clops_tensor carries = {0};
  if (segment_length < in.length && in.starts.rank + 2 <= CLOPS_MAX_RANK)
    TRY(find_carries(call, reducer, &in, dtype, dtype_computed_as(out->dtype), segment_length,
                     &carries));
  else
    segment_length = in.length;
  int64_t segments = divide_up(in.length, segment_length);

  launch kernel;
  launch_begin(&kernel, call, "scan/sums", group);
  define_number(&kernel, "TEAM", team);
  define_number(&kernel, "STEPS", steps);
  if (reducer == REDUCE_PRODUCT)
    define_number(&kernel, "MULTIPLIES", 1);
  define_dtype(&kernel, "IN", from->dtype);
  define_dtype(&kernel, "COMMON", dtype);
  define_dtype(&kernel, "OUT", out->dtype);
  pass_lines(&kernel, "IN_RANK", &in);
  pass_lines(&kernel, "OUT_RANK", &sums);
  pass_tensor(&kernel, &carries);
  PASS(&kernel, count);
  pass_long(&kernel, in.length);
  pass_long(&kernel, segments);
  pass_long(&kernel, segment_length);
  return launch_run(&kernel, divide_up(count.value * segments, group / team));
}

clops_status scan_nonzero_counts(op_call *call, const clops_tensor *from, clops_tensor *counts) {
  clops_tensor flat = *from;
  merge_dimensions(&flat, 1);
  if (flat.rank > 1) {
    TRY(contiguous_input(call, from, &flat));
    merge_dimensions(&flat, 1);
  }
  int64_t total = element_count(from);
  TRY(call_scratch(call, total <= INT32_MAX ? CLOPS_I32 : CLOPS_I64, total, counts));
  return scan_run(call, REDUCE_SUM, &flat, 0, CLOPS_B8, counts);
}

clops_status scan_coordinates(op_call *call, const clops_tensor *from, const clops_tensor *counts,
                              const clops_tensor *out) {
  if (element_count(out) == 0)
    return CLOPS_OK;
  launch kernel;
  launch_begin(&kernel, call, "scan/coordinates", group_size(call, TUNED(call, scan_group)));
  define_dtype(&kernel, "COUNT", counts->dtype);
  define_number(&kernel, "RANK", from->rank);
  pass_tensor(&kernel, counts);
  pass_long(&kernel, element_count(from));
  pass_walk(&kernel, from);
  pass_tensor(&kernel, out);
  pass_long(&kernel, out->stride[0]);
  pass_long(&kernel, out->stride[1]);
  return launch_run(&kernel, divide_up(element_count(from), kernel.group));
}

clops_status scan_read_last(const clops_tensor *counts, int64_t *last) {
  size_t size = clops_dtype_size(counts->dtype), at = (size_t)(counts->shape[0] - 1) * size;
  if (counts->dtype == CLOPS_I64)
    return clops_buffer_read(counts->buffer, at, last, size);
  int32_t narrow = 0;
  TRY(clops_buffer_read(counts->buffer, at, &narrow, size));
  *last = narrow;
  return CLOPS_OK;
}

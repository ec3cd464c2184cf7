/* Products on CPUs: blocks of the result that fit a core's cache, and are enough for all cores. */
#include "gemm/blocked.h"
#include "engines/gemm/kernels.h"
#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

/* The most columns of a block, and the depth of a slice. */
TUNABLE(gemm_block_side, 192, 192, 16, 512);
/* Blocks shrink until each compute unit has this many. */
TUNABLE(gemm_blocks_per_unit, 4, 4, 1, 64);

enum { SIDE_STEP = 16 };

static int64_t side_that_fits(const op_call *call, int64_t number_bytes) {
  int64_t side = TUNED(call, gemm_block_side) / SIDE_STEP * SIDE_STEP;
  while ((MOST_BLOCK_ROWS(side) + side + PANEL_ROWS) * side * number_bytes > local_memory(call))
    side -= SIDE_STEP;
  return side;
}

clops_status gemm_run_blocked(op_call *call, const nested_gemm *job) {
  clops_dtype dtype = job->out.dtype;
  int64_t number_bytes = dtype_size(dtype_computed_as(dtype));
  int64_t side = side_that_fits(call, number_bytes), panel_columns = PANEL_BYTES / number_bytes;
  int64_t batch = job->out.batch, rows = axis_length(&job->out.rows);
  int64_t columns = axis_length(&job->out.columns);

  /* Square blocks copy the least, so the longer side is cut. */
  int64_t down = divide_up(rows, MOST_BLOCK_ROWS(side)), across = divide_up(columns, side);
  while (batch * down * across < compute_units(call) * TUNED(call, gemm_blocks_per_unit) &&
         larger(rows / down, columns / across) >= 2 * panel_columns)
    ++*(rows / down > columns / across ? &down : &across);
  int64_t block_rows = round_up(divide_up(rows, down), PANEL_ROWS);
  int64_t block_columns = round_up(divide_up(columns, across), panel_columns);

  blocked_problem problem = {.rows = rows,
                             .columns = columns,
                             .depth = axis_length(&job->a.columns),
                             .block_rows = block_rows,
                             .block_columns = block_columns,
                             .blocks_down = divisor_of(divide_up(rows, block_rows)),
                             .blocks_across = divisor_of(divide_up(columns, block_columns)),
                             .a = layout_for_kernels(&job->a),
                             .b = layout_for_kernels(&job->b),
                             .out = layout_for_kernels(&job->out),
                             .bias = plain_strides(&job->bias)};
  launch kernel;
  launch_begin(&kernel, call, "gemm/blocked", 1);
  define_dtype(&kernel, "T", dtype);
  define_number(&kernel, "SIDE", side);
  PASS(&kernel, problem);
  pass_matrices(&kernel, &job->a);
  pass_matrices(&kernel, &job->b);
  pass_matrices(&kernel, &job->out);
  pass_tensor(&kernel, job->bias.dtype ? &job->bias : NULL);
  pass_number(&kernel, dtype, clops_float(job->alpha));
  pass_number(&kernel, dtype, clops_float(job->beta));
  return launch_run(&kernel, batch * problem.blocks_down.value * problem.blocks_across.value);
}

/* Planning cl/attention/decode.cl: a few queries over many keys. */
#include "engines/attention/arguments.h"
#include "engines/attention/kernels.h"
#include "runtime/tuning/tuning.h"

/* It serves up to so many queries for each head of keys. */
TUNABLE(attention_decode_rows, 16, 8, 0, 64);
/* Keys are split until each compute unit has about so many groups. */
TUNABLE(attention_decode_groups, 4, 1, 1, 64);

enum { GROUP = 128, DEPTH = 4, WIDEST = 512, LEAST_STEPS = 4 };

static int64_t rows_of(const attention *job) {
  return job->query.shape[HEAD] / job->key.shape[HEAD] * job->query.shape[ROW];
}

static int64_t widest_head(const attention *job) {
  return larger(job->key.shape[COLUMN], job->value.shape[COLUMN]);
}

bool suits_decode(const op_call *call, const attention *job) {
  return rows_of(job) <= TUNED(call, attention_decode_rows) && widest_head(job) <= WIDEST &&
         !job->logsumexp.dtype && job->dropout == 0 && group_size(call, GROUP) == GROUP;
}

static clops_status combine(op_call *call, const attention *job, attention_problem problem,
                            const clops_tensor *partials) {
  problem.items = divisor_of(problem.queries);
  problem.row_heads = divisor_of(problem.heads);
  launch kernel;
  launch_begin(&kernel, call, "attention/combine", GROUP);
  pass_attention(&kernel, job, PASS_FORWARD, &problem, partials);
  return launch_run(&kernel, partials->shape[0]);
}

clops_status attention_decode(op_call *call, const attention *job) {
  const int64_t *keys = job->key.shape;
  int64_t lanes = power_of_two_above(larger(widest_head(job) / HEAD_VECTOR, 8));
  int64_t rows = rows_of(job) > 1 ? 4 : 1, chunks = divide_up(rows_of(job), rows);
  int64_t groups = keys[BATCH] * keys[HEAD] * chunks,
          steps = divide_up(keys[ROW], GROUP / lanes * DEPTH);
  int64_t wanted = larger(TUNED(call, attention_decode_groups) * compute_units(call) / groups, 1);
  int64_t part_steps = larger(divide_up(steps, wanted), LEAST_STEPS),
          parts = divide_up(steps, part_steps);

  attention_problem problem = attention_problem_of(call, job, PASS_FORWARD);
  problem.items = divisor_of(chunks);
  problem.row_heads = divisor_of(keys[HEAD]);
  problem.parts = divisor_of(parts);
  problem.row_tiles = (int32_t)part_steps;
  problem.statistics_pitch = problem.value_size + 2;
  clops_tensor partials = {0};
  if (parts > 1) {
    clops_ints shape =
        CLOPS_INTS(keys[BATCH] * problem.heads * problem.queries, parts, problem.statistics_pitch);
    TRY(call_temporary(call, layout_contiguous(CLOPS_F32, shape), &partials));
  }
  launch kernel;
  launch_begin(&kernel, call, "attention/decode", GROUP);
  define_number(&kernel, "LANES", lanes);
  define_number(&kernel, "DEPTH", DEPTH);
  define_number(&kernel, "ROWS", rows);
  pass_attention(&kernel, job, PASS_FORWARD, &problem, &partials);
  TRY(launch_run(&kernel, groups * parts));
  return parts > 1 ? combine(call, job, problem, &partials) : CLOPS_OK;
}

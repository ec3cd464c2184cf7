/* Planning cl/attention/decode.cl: a few queries over many keys. */
#include "engines/attention/kernels.h"
#include "engines/attention/splits.h"
#include "runtime/tuning/tuning.h"

/* It serves up to so many queries for each head of keys. */
TUNABLE(attention_decode_rows, 16, 8, 0, 64);
/* Keys are split until each compute unit has about so many groups. */
TUNABLE(attention_decode_groups, 3, 1, 1, 64);

enum { GROUP = 128, DEPTH = 4, WIDEST = 512 };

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

clops_status attention_decode(op_call *call, const attention *job) {
  const int64_t *keys = job->key.shape;
  int64_t lanes = power_of_two_above(larger(widest_head(job) / HEAD_VECTOR, 8));
  int64_t rows = rows_of(job) > 1 ? 4 : 1, chunks = divide_up(rows_of(job), rows);
  int64_t groups = keys[BATCH] * keys[HEAD] * chunks;
  attention_problem problem = attention_problem_of(call, job, PASS_FORWARD);
  problem.items = divisor_of(chunks);
  problem.row_heads = divisor_of(keys[HEAD]);
  clops_tensor partials = {0};
  TRY(split_keys(call, job, TUNED(call, attention_decode_groups) * compute_units(call) / groups,
                 GROUP / lanes * DEPTH, &problem, &partials));
  launch kernel;
  launch_begin(&kernel, call, "attention/decode", GROUP);
  define_number(&kernel, "LANES", lanes);
  define_number(&kernel, "DEPTH", DEPTH);
  define_number(&kernel, "ROWS", rows);
  pass_attention(&kernel, job, PASS_FORWARD, &problem, &partials, NULL);
  TRY(launch_run(&kernel, groups * problem.splits.value));
  return combine_splits(call, job, problem, &partials);
}

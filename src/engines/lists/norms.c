/* The norms of a list's tensors. One that fits no batch goes to the reduce engine. */
#include "engines/lists/batch.h"
#include "engines/reduce/reduce.h"

static clops_status norms_of_batch(batch *work) {
  const clops_tensor *norms = work->results;
  clops_tensor sums;
  TRY(call_scratch(work->call, CLOPS_F32, work->groups, &sums));
  for (int finishes = 0; finishes < 2; finishes++) {
    launch kernel;
    launch_begin(&kernel, work->call, "lists/norms", work->group);
    define_number(&kernel, "FINISHES", finishes);
    pass_tensor(&kernel, &sums);
    pass_batch(&kernel, work, finishes ? &norms : work->lists);
    TRY(launch_run(&kernel, finishes ? work->entry_count : work->groups));
  }
  return CLOPS_OK;
}

static clops_status norm_alone(batch *work, size_t entry) {
  const clops_tensor *tensor = &work->lists[0][entry], *norms = work->results;
  reduce_job job;
  reduce_begin(&job, REDUCE_SUM, tensor, tensor->dtype);
  job.dims = ALL_DIMS;
  job.term.expression = "a * a";
  job.finish.expression = "SQUARE_ROOT(total)";
  job.outputs[0] = &norms[entry];
  return reduce_run(work->call, &job);
}

clops_status lists_norms(op_call *call, clops_tensors list, const clops_tensor *norms) {
  batch work = {
      .call = call, .results = norms, .count = list.count, .lists = {list.data}, .list_count = 1};
  return run_batches(&work, norms_of_batch, norm_alone);
}

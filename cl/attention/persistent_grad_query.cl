/* attention/grad_query.cl, warp-specialised. */
#define ROWS_ARE_KEYS 0
#define ROW_FEEDS 2
#define STATISTICS private
#include "attention/persistent.cl"

INLINE void consume(worker *self, const attention_tile *tile) {
  const attention_job *job = self->job;
  int head = tile->first_head;
  float logsumexps[OWN_ROWS], deltas[OWN_ROWS];
  gather_statistics(logsumexps, deltas, job, tile, &self->shared->scratch);
  ulong dropout = dropout_key(job, tile, head, false);
  result_tile of_queries = {0};
  await_rows(self, tile);
  NO_UNROLL
  for (int column = tile->first; column < tile->end; column += STEP) {
    score_tile weights, gradients;
    held_tile held;
    await_columns(self, COLUMNS_A, tile, head, column);
    take_turn();
    multiply_rows(weights, self, COLUMNS_A);
    await_columns(self, COLUMNS_B, tile, head, column);
    multiply_rows(gradients, self, COLUMNS_B);
    pass_turn();
    await_products(weights, STEP, 1);
    reweigh_scores(weights, logsumexps, job, tile, head, column);
    await_products(gradients, STEP, 0);
    release_columns(self, COLUMNS_B);
    differentiate(gradients, weights, deltas, job, tile, dropout, column);
    store_mask_gradient(gradients, job, tile, column);
    hold_tile(held, self->shared->held, gradients);
    add_weighted_rows(of_queries, held, self, COLUMNS_A);
    await_products(of_queries, RESULT_COLUMNS, 0);
    release_columns(self, COLUMNS_A);
  }
  release_rows(self);
  store_gradient(of_queries, 0, job, tile);
}

TILE_KERNEL attention_persistent_grad_query(ATTENTION_PARAMETERS, global tensor_map *maps) {
  local shared_storage shared __attribute__((aligned(1024)));
  OPEN_JOB(job);
  play_roles(&shared, &job, maps);
}

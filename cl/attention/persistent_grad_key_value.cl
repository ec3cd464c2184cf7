/* attention/grad_key_value.cl, warp-specialised. */
#define ROWS_ARE_KEYS 1
#define ROW_FEEDS 2
#define STATISTICS local
#include "attention/persistent.cl"

INLINE void consume(worker *self, const attention_tile *tile) {
  const attention_job *job = self->job;
  local shared_storage *shared = self->shared;
  result_tile of_keys = {0}, of_values = {0};
  await_rows(self, tile);
  NO_UNROLL
  for (int head = tile->first_head; head < tile->end_head; head++) {
    ulong dropout = dropout_key(job, tile, head, false);
    NO_UNROLL
    for (int column = tile->first; column < tile->end; column += STEP) {
      score_tile weights, gradients;
      held_tile held_weights, held_gradients;
      uint stage = self->at_columns[0].stage;
      await_columns(self, COLUMNS_A, tile, head, column);
      take_turn();
      multiply_rows(weights, self, COLUMNS_A);
      await_columns(self, COLUMNS_B, tile, head, column);
      multiply_rows(gradients, self, COLUMNS_B);
      pass_turn();
      await_products(weights, STEP, 1);
      reweigh_scores(weights, shared->statistics[stage][0], job, tile, head, column);
      await_products(gradients, STEP, 0);
      differentiate(gradients, weights, shared->statistics[stage][1], job, tile, dropout, column);
      hold_tile(held_weights, shared->held, weights);
      add_weighted_rows(of_values, held_weights, self, COLUMNS_B);
      hold_tile(held_gradients, shared->held, gradients);
      add_weighted_rows(of_keys, held_gradients, self, COLUMNS_A);
      await_products(of_values, RESULT_COLUMNS, 1);
      release_columns(self, COLUMNS_B);
      await_products(of_keys, RESULT_COLUMNS, 0);
      release_columns(self, COLUMNS_A);
    }
  }
  release_rows(self);
  store_gradient(of_keys, 0, job, tile);
  store_gradient(of_values, 1, job, tile);
}

TILE_KERNEL attention_persistent_grad_key_value(ATTENTION_PARAMETERS, global tensor_map *maps) {
  local shared_storage shared __attribute__((aligned(1024)));
  OPEN_JOB(job);
  play_roles(&shared, &job, maps);
}

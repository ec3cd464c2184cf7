/*
 * attention/forward.cl, warp-specialised. The weights of one step multiply their values while the
 * scores of the next go through the softmax:
 *
 *   matrix units   Q K0 |         | Q K1, P0 V0 |         | Q K2, P1 V1 |
 *   softmax             | P0      |      | P1             |      | P2
 */
#define ROWS_ARE_KEYS 0
#define ROW_FEEDS 1
#define STATISTICS private
#include "attention/persistent.cl"
#include "attention/softmax.cl"

INLINE void consume(worker *self, const attention_tile *tile) {
  const attention_job *job = self->job;
  local shared_storage *shared = self->shared;
  int head = tile->first_head, column = tile->first + STEP;
  online_softmax softmax;
  begin_softmax(&softmax, job, tile);
  result_tile outs = {0};
  score_tile first;
  held_tile weights;
  await_rows(self, tile);
  await_columns(self, COLUMNS_A, tile, head, tile->first);
  take_turn();
  multiply_rows(first, self, COLUMNS_A);
  pass_turn();
  await_products(first, STEP, 0);
  release_columns(self, COLUMNS_A);
  weigh_scores(first, &softmax, job, tile, tile->first, &shared->scratch);
  hold_tile(weights, shared->held, first);

  NO_UNROLL
  for (; column < tile->end; column += STEP) {
    score_tile scores;
    await_columns(self, COLUMNS_A, tile, head, column);
    take_turn();
    multiply_rows(scores, self, COLUMNS_A);
    await_columns(self, COLUMNS_B, tile, head, column - STEP);
    add_weighted_rows(outs, weights, self, COLUMNS_B);
    pass_turn();
    await_products(scores, STEP, 1);
    release_columns(self, COLUMNS_A);
    weigh_scores(scores, &softmax, job, tile, column, &shared->scratch);
    await_products(outs, RESULT_COLUMNS, 0);
    release_columns(self, COLUMNS_B);
    rescale_result(outs, &softmax);
    hold_tile(weights, shared->held, scores);
  }
  release_rows(self);
  await_columns(self, COLUMNS_B, tile, head, column - STEP);
  add_weighted_rows(outs, weights, self, COLUMNS_B);
  await_products(outs, RESULT_COLUMNS, 0);
  release_columns(self, COLUMNS_B);
  finish_softmax(outs, &softmax, job, tile, &shared->scratch);
}

TILE_KERNEL attention_persistent_forward(ATTENTION_PARAMETERS, global tensor_map *maps) {
  local shared_storage shared __attribute__((aligned(1024)));
  OPEN_JOB(job);
  play_roles(&shared, &job, maps);
}

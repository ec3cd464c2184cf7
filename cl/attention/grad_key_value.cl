/* The gradients of a tile of keys and of their values, over all the heads that share them. */
#define ROWS_ARE_KEYS 1
#define STATISTICS global
#include "attention/gradients.cl"
#include "attention/products.cl"

TILE_KERNEL attention_grad_key_value(ATTENTION_PARAMETERS) {
  STAGES_OF(stages, char);
  OPEN_JOB(job);
  attention_tile tile;
  place_group(&tile, &job);
  result_tile of_keys = {0}, of_values = {0};
  NO_UNROLL
  for (int head = tile.first_head; head < tile.end_head; head++) {
    ulong dropout = dropout_key(&job, &tile, head, false);
    NO_UNROLL
    for (int column = tile.first; column < tile.end; column += STEP) {
      score_tile weights, gradients;
      multiply_rows(weights, stages, KEYS(&job, &tile), QUERIES(&job, &tile, head), &tile, column);
      reweigh_scores(weights, statistics_of(&job, &tile, head, 0) + column, &job, &tile, head,
                     column);
      multiply_rows(gradients, stages, VALUES(&job, &tile), GRAD_OUTS(&job, &tile, head), &tile,
                    column);
      differentiate(gradients, weights, statistics_of(&job, &tile, head, 1) + column, &job, &tile,
                    dropout, column);
      add_weighted_rows(of_values, stages, weights, GRAD_OUTS(&job, &tile, head), &tile, column);
      add_weighted_rows(of_keys, stages, gradients, QUERIES(&job, &tile, head), &tile, column);
    }
  }
  store_gradient(of_keys, 0, &job, &tile);
  store_gradient(of_values, 1, &job, &tile);
}

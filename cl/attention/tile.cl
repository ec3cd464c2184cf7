/*
 * A group's tile of rows. It meets the columns a STEP at a time, in a tile of scores, and sums
 * RESULT_COLUMNS of the result. The rows are queries and the columns keys, or with ROWS_ARE_KEYS
 * the other way round.
 */
#define BY_ROWS 1
#define HELD_COLUMNS STEP
#include "attention/job.cl"
#include "tile/rows.cl"

typedef struct attention_tile {
  int batch, key_head, row, split;
  int left;                 /* Its first column of the result. */
  int first_head, end_head; /* Of the queries. */
  int first, end;           /* The columns that its split and its masks leave it. */
  int first_open, end_open; /* Those of them that the given mask leaves as they are. */
} attention_tile;

typedef accumulator score_tile[ACCUMULATORS(STEP)];
typedef accumulator result_tile[ACCUMULATORS(RESULT_COLUMNS)];

/* A tile that the mask hides keeps one step, which a forward pass needs. */
INLINE void narrow_to_span(attention_tile *tile, const attention_job *job) {
  const attention_problem *problem = job->problem;
  global const mask_span *span =
      job->spans +
      ((problem->mask.batch ? tile->batch : 0) * problem->row_tiles + tile->row / TILE_ROWS);
  int first = max(tile->first, span->first / STEP * STEP), end = min(tile->end, span->end);
  tile->end = first < end ? end : min(tile->end, tile->first + 1);
  tile->first = first < end ? first : tile->first;
  tile->first_open = span->first_open;
  tile->end_open = span->end_open;
}

/* `head` counts through the splits, the heads and the batch. Under a causal mask, the lower a
 * number, the more work. */
INLINE void place_tile(attention_tile *tile, const attention_job *job, index_t head, int number,
                       int part) {
  const attention_problem *problem = job->problem;
  tile->split = take_digit(&head, problem->splits);
  int own = take_digit(&head, problem->row_heads), sharing = problem->sharing.value;
  tile->batch = head;
  tile->left = part * RESULT_COLUMNS;
  tile->key_head = ROWS_ARE_KEYS ? own : divide(own, problem->sharing);
  tile->first_head = ROWS_ARE_KEYS ? own * sharing : own;
  tile->end_head = tile->first_head + (ROWS_ARE_KEYS ? sharing : 1);
  tile->row = (ROWS_ARE_KEYS ? number : problem->row_tiles - 1 - number) * TILE_ROWS;
  if (ROWS_ARE_KEYS) {
    tile->first = problem->is_causal ? tile->row / STEP * STEP : 0;
    tile->end = problem->queries;
  } else {
    tile->first = tile->split * problem->split_keys;
    tile->end = min(problem->keys, problem->is_causal ? min(problem->queries, tile->row + TILE_ROWS)
                                                      : tile->first + problem->split_keys);
  }
  tile->first_open = tile->end_open = 0;
  if (HAS_MASK && job->spans && tile->batch < problem->batch)
    narrow_to_span(tile, job);
}

INLINE void store_result(global T *to, const head_strides *strides,
                         const attention_problem *problem, const attention_tile *tile, int size,
                         const result_tile result, const float *factors) {
  int head = ROWS_ARE_KEYS ? tile->key_head : tile->first_head;
  int rows = (ROWS_ARE_KEYS ? problem->keys : problem->queries) - tile->row;
  store_rows(to + offset_of_row(strides, tile->batch, head, tile->row) + tile->left, strides->row,
             rows, size - tile->left, result, factors);
}

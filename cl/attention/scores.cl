/* Masks and dropout, on the tile of scores that a head has from `column` on. */
#include "attention/tile.cl"
#include "common/random.cl"

INLINE int2 query_and_key(const attention_tile *tile, int column, int i) {
  int2 place = as_int2(place_of(STEP, i)) + (int2)(tile->row, column);
  return ROWS_ARE_KEYS ? place.yx : place;
}

INLINE void apply_given_mask(score_tile scores, const attention_job *job,
                             const attention_tile *tile, int head, int column) {
  const attention_problem *problem = job->problem;
  global const MASK *mask = ROW_IN(job, mask, tile->batch, head, 0);
  FOR_EACH_ACCUMULATOR(i, STEP) {
    int2 at = min(query_and_key(tile, column, i), (int2)(problem->queries, problem->keys) - 1);
    MASK given =
        mask[at.x * (index_t)problem->mask.row + at.y * (index_t)problem->mask_column_stride];
    scores[i] = masked_score(scores[i], given, problem);
  }
}

/* The columns, from x to before y, that a row may see. Rows past the end are never stored. */
INLINE int2 visible_columns(const attention_problem *problem, int row) {
  if (ROWS_ARE_KEYS)
    return (int2)(problem->is_causal ? row : 0, problem->queries);
  return (int2)(0, problem->is_causal ? min(row + 1, problem->keys) : problem->keys);
}

INLINE void mask_scores(score_tile scores, const attention_job *job, const attention_tile *tile,
                        int head, int column) {
  const attention_problem *problem = job->problem;
  if (HAS_MASK && (column < tile->first_open || column + STEP > tile->end_open)) {
    apply_given_mask(scores, job, tile, head, column);
  } else if (PRESCALED) {
    FOR_EACH_ACCUMULATOR(i, STEP) {
      scores[i] = scaled(scores[i], problem);
    }
  }
  if ((!ROWS_ARE_KEYS || column >= visible_columns(problem, tile->row + TILE_ROWS - 1).x) &&
      column + STEP <= visible_columns(problem, tile->row).y)
    return;
  int own_first = place_of(STEP, 0).y, firsts[OWN_ROWS], ends[OWN_ROWS];
  FOR_EACH_OWN_ROW(row) {
    int2 visible = visible_columns(problem, tile->row + row_of(row)) - column - own_first;
    firsts[row] = visible.x, ends[row] = visible.y;
  }
  FOR_EACH_ACCUMULATOR(i, STEP) {
    int at = (int)place_of(STEP, i).y - own_first;
    bool is_visible = (!ROWS_ARE_KEYS || at >= firsts[own_row(i)]) & (at < ends[own_row(i)]);
    scores[i] = is_visible ? scores[i] : -INFINITY;
  }
}

/* A head's own word, from which its dropout follows. */
INLINE ulong dropout_key(const attention_job *job, const attention_tile *tile, int head,
                         bool is_forward) {
  if (!HAS_DROPOUT)
    return 0;
  const attention_problem *problem = job->problem;
  return draw(head_number(problem, tile->batch, head), is_forward ? problem->seed : *job->seed,
              is_forward ? problem->subsequence : *job->subsequence);
}

/*
 * Each pass meets the weights in another order, so each has its own hash. SplitMix would cost
 * several times the softmax. The counter steps by additions here, and two multiplications mix it.
 */
INLINE bool is_dropped(const attention_job *job, const attention_tile *tile, ulong key, int column,
                       int i) {
  const uint query_step = 0x9e3779b1U * (uint)job->problem->keys, key_step = 0x9e3779b1U;
  uint2 first = as_uint2(query_and_key(tile, column, 0)),
        on = as_uint2(query_and_key(tile, column, i)) - first;
  uint counter =
      (uint)key + first.x * query_step + first.y * key_step + on.x * query_step + on.y * key_step;
  ulong product = (ulong)counter * 0xd2511f53U;
  return HAS_DROPOUT && ((uint)product ^ (uint)(product >> 32) ^ (uint)(key >> 32)) * 0x85ebca6bU <
                            job->problem->dropped;
}

/* Masks and dropout, on the tile of scores that a head has from `column` on. */
#include "arch/math.cl"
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
        HAS_MASK
            ? mask[at.x * (index_t)problem->mask.row + at.y * (index_t)problem->mask_column_stride]
            : 0;
    scores[i] = masked_score(scores[i], given, problem);
  }
}

/* Queries past the end need no mask: as rows they are not stored, and as columns weigh nothing. */
INLINE void mask_scores(score_tile scores, const attention_job *job, const attention_tile *tile,
                        int head, int column) {
  const attention_problem *problem = job->problem;
  if (HAS_MASK || PRESCALED)
    apply_given_mask(scores, job, tile, head, column);
  bool meets_diagonal =
      ROWS_ARE_KEYS ? column < tile->row + TILE_ROWS - 1 : column + STEP - 1 > tile->row;
  if (!(problem->is_causal && meets_diagonal) && (ROWS_ARE_KEYS || column + STEP <= problem->keys))
    return;
  int own_first = place_of(STEP, 0).y, edges[OWN_ROWS];
  FOR_EACH_OWN_ROW(row) {
    int at = tile->row + row_of(row);
    edges[row] = (ROWS_ARE_KEYS        ? at
                  : problem->is_causal ? min(at + 1, problem->keys)
                                       : problem->keys) -
                 column - own_first;
  }
  FOR_EACH_ACCUMULATOR(i, STEP) {
    bool is_before = (int)place_of(STEP, i).y - own_first < edges[own_row(i)];
    scores[i] = is_before == ROWS_ARE_KEYS ? -INFINITY : scores[i];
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

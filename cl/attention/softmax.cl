/*
 * The online softmax of the forward pass. Each row keeps its greatest score so far, and its result
 * and its sum are scaled down whenever that grows.
 */
#include "attention/scores.cl"

typedef struct online_softmax {
  float most[OWN_ROWS], sums[OWN_ROWS]; /* The sums are this work-item's part. */
  float rescale[OWN_ROWS];              /* What the result still has to be multiplied by. */
  ulong dropout_key;
} online_softmax;

INLINE void begin_softmax(online_softmax *softmax, const attention_job *job,
                          const attention_tile *tile) {
  FOR_EACH_OWN_ROW(row) {
    softmax->most[row] = -FLT_MAX; /* Not infinite, so that a masked score less this is no NaN. */
    softmax->sums[row] = 0;
  }
  softmax->dropout_key = dropout_key(job, tile, tile->first_head, true);
}

/* Turns scores into weights, which are not yet divided by their sum. */
INLINE void weigh_scores(score_tile scores, online_softmax *softmax, const attention_job *job,
                         const attention_tile *tile, int column, local row_scratch *scratch) {
  mask_scores(scores, job, tile, tile->first_head, column);
  float unit = job->problem->exponent_unit, most[OWN_ROWS], shifts[OWN_ROWS], largest_shift = 0;
  FOR_EACH_OWN_ROW(row) {
    most[row] = softmax->most[row];
  }
  FOR_EACH_ACCUMULATOR(i, STEP) {
    most[own_row(i)] = combine_in_row(ROW_MAX, most[own_row(i)], scores[i]);
  }
  reduce_rows(most, ROW_MAX, scratch);
  FOR_EACH_OWN_ROW(row) {
    softmax->rescale[row] = quick_exp2((softmax->most[row] - most[row]) * unit);
    softmax->sums[row] *= softmax->rescale[row];
    softmax->most[row] = most[row];
    shifts[row] = most[row] * unit;
    largest_shift = combine_in_row(ROW_MAX, largest_shift, fabs(shifts[row]));
  }
  /* One instruction scales and shifts a score, unless the rounding of the shift would show. */
  if (largest_shift > 256) {
    FOR_EACH_ACCUMULATOR(i, STEP) {
      scores[i] -= most[own_row(i)];
    }
    FOR_EACH_OWN_ROW(row) {
      shifts[row] = 0;
    }
  }
  FOR_EACH_ACCUMULATOR(i, STEP) {
    float weight = quick_exp2(scores[i] * unit - shifts[own_row(i)]);
    softmax->sums[own_row(i)] += weight;
    scores[i] = is_dropped(job, tile, softmax->dropout_key, column, i) ? 0 : weight;
  }
}

INLINE void rescale_result(result_tile result, const online_softmax *softmax) {
  FOR_EACH_ACCUMULATOR(i, RESULT_COLUMNS) {
    result[i] *= softmax->rescale[own_row(i)];
  }
}

INLINE void store_partial(const result_tile result, const online_softmax *softmax,
                          const attention_job *job, const attention_tile *tile) {
  const attention_problem *problem = job->problem;
  global float *partials[OWN_ROWS];
  FOR_EACH_OWN_ROW(row) {
    int query = tile->row + row_of(row);
    partials[row] = partial_of(job, tile->batch, tile->first_head, min(query, problem->queries - 1),
                               tile->split);
    if (query < problem->queries && ROW_SHARER == 0 && tile->left == 0) {
      partials[row][problem->value_size] = softmax->most[row];
      partials[row][problem->value_size + 1] = softmax->sums[row];
    }
  }
  FOR_EACH_ACCUMULATOR(i, RESULT_COLUMNS) {
    int2 at = as_int2(place_of(RESULT_COLUMNS, i)) + (int2)(tile->row, tile->left);
    if (at.x < problem->queries && at.y < problem->value_size)
      partials[own_row(i)][at.y] = result[i];
  }
}

/* The epilogue. A row that is wholly masked gives zeros. */
INLINE void finish_softmax(const result_tile result, online_softmax *softmax,
                           const attention_job *job, const attention_tile *tile,
                           local row_scratch *scratch) {
  const attention_problem *problem = job->problem;
  reduce_rows(softmax->sums, ROW_SUM, scratch);
  store_seed(job);
  if (job->statistics) {
    store_partial(result, softmax, job, tile);
    return;
  }
  float factors[OWN_ROWS];
  index_t head = head_number(problem, tile->batch, tile->first_head);
  FOR_EACH_OWN_ROW(row) {
    float sum = softmax->sums[row],
          most = PRESCALED ? softmax->most[row] : scaled(softmax->most[row], problem);
    factors[row] = problem->survivor_scale * normaliser(sum);
    int query = tile->row + row_of(row);
    if (query < problem->logsumexp_pitch && ROW_SHARER == 0 && tile->left == 0)
      job->logsumexp[head * problem->logsumexp_pitch + query] = query >= problem->queries ? INFINITY
                                                                : sum == 0                ? 0
                                                                           : most + log(sum);
  }
  store_result(job->result, &problem->results[0], problem, tile, problem->value_size, result,
               factors);
}

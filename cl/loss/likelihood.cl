/*
 * The negative log-likelihood of each sample, or with REDUCES their sum or mean. Several groups
 * leave partial sums, which a second launch of one group takes in place of the samples. A target
 * out of range has the loss NaN.
 */
#include "arch/divide_sqrt.cl"
#include "arch/team.cl"
#include "common/dtypes.cl"
#include "common/fault.cl"

#include "loss/shape.h"

#define EACH_STEP                                                                                  \
  UNROLL                                                                                           \
  for (int step = 0; step < STEPS; step++)

typedef struct {
  VALUE(T) loss, weight;
} sums;

INLINE sums add_sums(sums a, sums b) {
  return (sums){a.loss + b.loss, a.weight + b.weight};
}
DEFINE_TEAM_REDUCTION(team_sum, sums, add_sums)

KERNEL loss_likelihood(INPUT(T, scores), INPUT(TARGET, targets), INPUT(T, weights),
                       OUTPUT(T, losses), OUTPUT(T, total_weight), OUTPUT(sums, partials),
                       long partial_count, likelihood_shape shape, FAULT) {
  OPEN(scores), OPEN(targets), OPEN(weights), OPEN(losses), OPEN(total_weight), OPEN(partials);
  index_t samples = shape.samples, items = get_global_size(0);
  sums sum = {0, 0};
  for (index_t first = get_global_id(0); first < samples; first += STEPS * items) {
    long classes[STEPS];
    bool is_wanted[STEPS], counts[STEPS];
    T score[STEPS], weight[STEPS];
    EACH_STEP {
      classes[step] =
          targets[min(first + step * items, samples - 1) * (index_t)shape.target_stride];
    }
    EACH_STEP {
      is_wanted[step] = first + step * items < samples && classes[step] != shape.ignored;
      counts[step] = is_wanted[step] && IN_RANGE(classes[step], shape.classes.value);
    }
    EACH_STEP {
      index_t sample = first + step * items, chosen = classes[step];
      score[step] =
          counts[step]
              ? scores[sample * (index_t)shape.sample_stride + chosen * (index_t)shape.class_stride]
              : 0;
      if (WEIGHTED)
        weight[step] = counts[step] ? weights[chosen * (index_t)shape.weight_stride] : 0;
    }
    EACH_STEP {
      VALUE(T) factor = WEIGHTED ? WIDEN(T, weight[step]) : counts[step];
      sums own = {counts[step]      ? -WIDEN(T, score[step]) * factor
                  : is_wanted[step] ? NAN
                                    : 0,
                  factor};
      index_t sample = first + step * items;
      if (REDUCES)
        sum = add_sums(sum, own);
      else if (sample < samples)
        WRITE(T, losses + sample * (index_t)shape.loss_stride, own.loss);
    }
  }

#if REDUCES
  local sums scratch[TEAM_SCRATCH];
  for (int i = LOCAL_ID; i < (int)partial_count; i += GROUP)
    sum = add_sums(sum, partials[i]);
  sum = team_sum(sum, GROUP, scratch);
  bool divides = shape.averages && (shape.is_batch || *targets != shape.ignored);
  if (LOCAL_ID == 0 && items > GROUP)
    partials[GROUP_ID] = sum;
  if (LOCAL_ID == 0 && items == GROUP)
    WRITE(T, losses, divides ? QUOTIENT(sum.loss, sum.weight) : sum.loss);
#endif
  if (get_global_id(0) == 0)
    WRITE(T, total_weight, sum.weight);
}

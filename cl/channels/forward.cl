/* Batch and group norm: the formula that sweep.cl evaluates. */
#include "channels/operands.cl"
#include "common/moments.cl"

#define READS_GRADIENT 0

typedef struct {
  SERIES_OF(PARAMETER) weight, bias;
  SERIES_OF(RUNNING) running_mean, running_variance;
  SERIES_OF(SAVED) mean, inverse_deviation;
  real epsilon, momentum;
  divisor groups;
} formula;

/* What is known of a channel, and of a row of it, before its elements are read. */
typedef struct {
  real weight, bias, running_mean, running_variance;
} channel_terms;

typedef struct {
  real weight, bias;
} row_terms;

/* Sums as a work-item keeps them, and as work-items merge them. Zeros are an empty summary. */
typedef shifted_sums accumulator;
typedef moments summary;
#define merge_summaries merge_moments

typedef struct {
  real center, scale, offset;
} affine;

/* `records`: whether the caller will go on to record_channel. */
INLINE channel_terms read_channel(const formula *terms, index_t index, bool records) {
  return (channel_terms){READ_IF(ROWS == ROWS_ALIKE, PARAMETER, terms->weight, index, 1),
                         READ_IF(ROWS == ROWS_ALIKE, PARAMETER, terms->bias, index, 0),
                         READ_IF(FROZEN || records, RUNNING, terms->running_mean, index, 0),
                         READ_IF(FROZEN || records, RUNNING, terms->running_variance, index, 1)};
}

INLINE row_terms read_row(const formula *terms, const tiling *tiles, index_t channel, index_t row) {
  index_t index = weight_index(tiles, terms->groups, channel, row);
  return (row_terms){READ_OR(PARAMETER, terms->weight, index, 1),
                     READ_OR(PARAMETER, terms->bias, index, 0)};
}

INLINE accumulator begin_accumulator(channel_terms channel, real first_input) {
  return (accumulator){.shift = first_input};
}

INLINE void add_element(accumulator *sums, row_terms row, real input, real gradient) {
  add_shifted(sums, input);
}

INLINE summary summary_of(accumulator sums, index_t count) {
  return moments_of(sums, count);
}

/* The map to mean 0 and variance 1. */
INLINE affine standardizer(const formula *terms, channel_terms channel, summary total) {
  real variance = FROZEN ? channel.running_variance : total.squares / total.count;
  return (affine){FROZEN ? channel.running_mean : total.mean, rsqrt(variance + terms->epsilon), 0};
}

INLINE affine map_of(const formula *terms, channel_terms channel, summary total) {
  affine standard = standardizer(terms, channel, total);
  return (affine){standard.center, standard.scale * channel.weight, channel.bias};
}

INLINE real map_element(affine map, row_terms row, real input, real gradient) {
  real result = (input - map.center) * map.scale + map.offset;
  return ROWS == ROWS_WEIGHTED ? result * row.weight + row.bias : result;
}

INLINE void record_channel(const formula *terms, index_t index, channel_terms channel,
                           summary total) {
  affine standard = standardizer(terms, channel, total);
  WRITE_IF_GIVEN(SAVED, terms->mean, index, standard.center);
  WRITE_IF_GIVEN(SAVED, terms->inverse_deviation, index, standard.scale);
  if (FROZEN)
    return;
  real kept = 1 - terms->momentum, unbiased = total.squares / (total.count - 1);
  WRITE_IF_GIVEN(RUNNING, terms->running_mean, index,
                 kept * channel.running_mean + terms->momentum * total.mean);
  WRITE_IF_GIVEN(RUNNING, terms->running_variance, index,
                 kept * channel.running_variance + terms->momentum * unbiased);
}

#if SERIAL
#include "channels/serial.cl"
#else
#include "channels/sweep.cl"
#endif

KERNEL channels_forward(tiling tiles, global summary *partials, long partials_offset, STRIPS(input),
                        STRIPS(output), SERIES(PARAMETER, weight), SERIES(PARAMETER, bias),
                        SERIES(RUNNING, running_mean), SERIES(RUNNING, running_variance),
                        SERIES(SAVED, mean), SERIES(SAVED, inverse_deviation), real epsilon,
                        real momentum, divisor groups) {
  local shared_storage shared;
  formula terms = {OPEN_SERIES(weight),
                   OPEN_SERIES(bias),
                   OPEN_SERIES(running_mean),
                   OPEN_SERIES(running_variance),
                   OPEN_SERIES(mean),
                   OPEN_SERIES(inverse_deviation),
                   epsilon,
                   momentum,
                   groups};
  /* Nothing uses the gradient, so the input stands in for it. */
  sweep job = {tiles, OPEN_STRIPS(input), OPEN_STRIPS(input), OPEN_STRIPS(output), partials, terms};
  run_sweep(&job, &shared);
}

/* The gradients of batch and group norm: the formula that sweep.cl evaluates. */
#include "channels/operands.cl"

#define READS_GRADIENT 1

typedef struct {
  SERIES_OF(PARAMETER) weight, weight_gradient, bias_gradient;
  SERIES_OF(SAVED) mean, spread; /* The variance if FROZEN, else the inverse deviation. */
  real epsilon, fraction;        /* One over the elements of a channel. */
  divisor groups, group_channels;
} formula;

typedef struct {
  real weight, mean, spread;
} channel_terms, row_terms;

/* The sums of the gradient, and of its products with the centred input. */
typedef struct {
  real gradients, products;
} summary;

typedef struct {
  real center;
  summary sums;
} accumulator;

typedef struct {
  real gradient_scale, center, scale, offset;
} affine;

INLINE summary merge_summaries(summary a, summary b) {
  return (summary){a.gradients + b.gradients, a.products + b.products};
}

INLINE channel_terms read_channel(const formula *terms, index_t index, bool records) {
  return (channel_terms){READ_IF(ROWS == ROWS_ALIKE, PARAMETER, terms->weight, index, 1),
                         READ_IF(ROWS != ROWS_NORMALIZED, SAVED, terms->mean, index, 0),
                         READ_IF(ROWS != ROWS_NORMALIZED, SAVED, terms->spread, index, 1)};
}

INLINE row_terms read_row(const formula *terms, const tiling *tiles, index_t channel, index_t row) {
  if (ROWS == ROWS_WEIGHTED) {
    index_t index = weight_index(tiles, terms->groups, channel, row);
    return (row_terms){READ_OR(PARAMETER, terms->weight, index, 1), 0, 1};
  }
  if (ROWS == ROWS_NORMALIZED) {
    index_t index = row * (index_t)terms->groups.value + divide(channel, terms->group_channels);
    return (row_terms){1, READ_OR(SAVED, terms->mean, index, 0),
                       READ_OR(SAVED, terms->spread, index, 1)};
  }
  return (row_terms){1, 0, 1};
}

INLINE accumulator begin_accumulator(channel_terms channel, real first_input) {
  return (accumulator){.center = channel.mean};
}

INLINE void add_element(accumulator *kept, row_terms row, real input, real gradient) {
  real centered = ROWS == ROWS_NORMALIZED ? (input - row.mean) * row.spread : input - kept->center;
  kept->sums.gradients += gradient * row.weight;
  kept->sums.products += gradient * row.weight * centered;
}

INLINE summary summary_of(accumulator kept, index_t count) {
  return kept.sums;
}

INLINE real inverse_deviation(const formula *terms, channel_terms channel) {
  return FROZEN ? rsqrt(channel.spread + terms->epsilon) : channel.spread;
}

INLINE affine map_of(const formula *terms, channel_terms channel, summary total) {
  real inverse = inverse_deviation(terms, channel), scale = inverse * channel.weight;
  real projection = total.products * terms->fraction * inverse * inverse;
  return (affine){scale, channel.mean, -projection * scale,
                  -total.gradients * terms->fraction * scale};
}

INLINE real map_element(affine map, row_terms row, real input, real gradient) {
  if (FROZEN)
    return gradient * map.gradient_scale;
  real through_statistics = (input - map.center) * map.scale + map.offset;
  return gradient * row.weight * map.gradient_scale + through_statistics;
}

INLINE void record_channel(const formula *terms, index_t index, channel_terms channel,
                           summary total) {
  WRITE_IF_GIVEN(PARAMETER, terms->weight_gradient, index,
                 total.products * inverse_deviation(terms, channel));
  WRITE_IF_GIVEN(PARAMETER, terms->bias_gradient, index, total.gradients);
}

#if SERIAL
#include "channels/serial.cl"
#else
#include "channels/sweep.cl"
#endif

KERNEL channels_backward(tiling tiles, global summary *partials, long partials_offset,
                         STRIPS(input), STRIPS(output), STRIPS(gradient), SERIES(PARAMETER, weight),
                         SERIES(PARAMETER, weight_gradient), SERIES(PARAMETER, bias_gradient),
                         SERIES(SAVED, mean), SERIES(SAVED, spread), real epsilon, real fraction,
                         divisor groups, divisor group_channels) {
  local shared_storage shared;
  formula terms = {OPEN_SERIES(weight),
                   OPEN_SERIES(weight_gradient),
                   OPEN_SERIES(bias_gradient),
                   OPEN_SERIES(mean),
                   OPEN_SERIES(spread),
                   epsilon,
                   fraction,
                   groups,
                   group_channels};
  sweep job = {tiles, OPEN_STRIPS(input), OPEN_STRIPS(gradient), OPEN_STRIPS(output), partials,
               terms};
  run_sweep(&job, &shared);
}

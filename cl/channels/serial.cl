/*
 * The sweep for CPUs, with the formulas of sweep.cl. A group is one work-item, and takes a strip of
 * whole channels that stays in its core's cache between the sums and the map. Planes have a stride
 * of 1, and the compiler vectorises the loops along them, whatever their length and alignment.
 */
#include "channels/operands.cl"

/* The elements that share an accumulator, which bounds its rounding error. */
#define LONGEST_RUN 1024

typedef struct {
  channel_terms channels[MOST_JOINED];
  summary totals[MOST_JOINED];
  affine maps[MOST_JOINED];
} shared_storage;

typedef struct {
  tiling tiles;
  strips input, gradient, output;
  global summary *partials; /* Unused. */
  formula terms;
} sweep;

INLINE global T *plane_at(const strips *tensor, index_t row, index_t channel) {
  return tensor->data +
         (row * (index_t)tensor->strides.row + channel * (index_t)tensor->strides.strip);
}

INLINE summary add_plane(const sweep *job, index_t row, index_t index, channel_terms channel,
                         summary total) {
  global const T *input = plane_at(&job->input, row, index);
  global const T *gradient = plane_at(&job->gradient, row, index);
  row_terms of_row = read_row(&job->terms, &job->tiles, index, row);
  for (index_t left = job->tiles.plane.value; left > 0; left -= LONGEST_RUN) {
    int count = min(left, (index_t)LONGEST_RUN);
    accumulator sums = begin_accumulator(channel, READ(T, input));
    VECTORISE
    for (int i = 0; i < count; i++)
      add_element(&sums, of_row, READ(T, input + i), READ(T, gradient + i));
    total = merge_summaries(total, summary_of(sums, count));
    input += count, gradient += count;
  }
  return total;
}

INLINE void map_plane(const sweep *job, index_t row, index_t index, affine map) {
  global const T *input = plane_at(&job->input, row, index);
  global const T *gradient = plane_at(&job->gradient, row, index);
  global T *output = plane_at(&job->output, row, index);
  row_terms of_row = read_row(&job->terms, &job->tiles, index, row);
  VECTORISE
  for (index_t i = 0; i < (index_t)job->tiles.plane.value; i++)
    WRITE(T, output + i, map_element(map, of_row, READ(T, input + i), READ(T, gradient + i)));
}

INLINE void run_sweep(const sweep *job, local shared_storage *strip) {
  index_t first = GROUP_ID * job->tiles.channels / job->tiles.strips.value, rows = job->tiles.rows;
  int count = (GROUP_ID + 1) * job->tiles.channels / job->tiles.strips.value - first;
  for (int i = 0; i < count; i++) {
    strip->channels[i] = read_channel(&job->terms, first + i, true);
    strip->totals[i] = (summary){0};
  }
  for (index_t row = 0; SUMS && row < rows; row++)
    for (int i = 0; i < count; i++)
      strip->totals[i] = add_plane(job, row, first + i, strip->channels[i], strip->totals[i]);
  for (int i = 0; i < count; i++) {
    strip->maps[i] = map_of(&job->terms, strip->channels[i], strip->totals[i]);
    record_channel(&job->terms, first + i, strip->channels[i], strip->totals[i]);
  }
  /* In reverse, since the latest rows are the likeliest to be in a cache. */
  for (index_t row = rows - 1; WRITES && row >= 0; row--)
    for (int i = 0; i < count; i++)
      map_plane(job, row, first + i, strip->maps[i]);
}

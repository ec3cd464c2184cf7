/*
 * What a norm and its backward have in common: two sums over each channel, and then an affine map
 * of each element that depends on them. A work-group keeps the last chunk that it summed in
 * registers, and maps the others in reverse, since the latest are the likeliest to be in a cache.
 * With FROZEN statistics the map needs no sums, and one pass does both.
 *
 * The including kernel first defines its formula. See forward.cl for the types and functions.
 */
#include "arch/team.cl"
#include "channels/share.cl"

/* The work-items that gather one channel's sums. */
#define TEAM (GROUP / CHANNELS)

DEFINE_TEAM_REDUCTION(merge_in_team, summary, merge_summaries)

typedef struct {
  summary summaries[CHANNELS > 1 ? GROUP *LANES : TEAM_SCRATCH];
  affine maps[CHANNELS];
} shared_storage;

typedef struct {
  tiling tiles;
  strips input, gradient, output;
  global summary *partials; /* [channels, parts] */
  formula terms;
  share own;
} sweep;

typedef struct {
  uint input[STEPS][WORDS(T, VECTOR)], gradient[STEPS][WORDS(T, VECTOR)];
} chunk_words;

INLINE void load_chunk(const sweep *job, index_t chunk, chunk_words *held) {
  UNROLL
  for (int step = 0; step < STEPS; step++) {
    place at = place_of(&job->tiles, &job->own, chunk, step);
    load_words(held->input[step], vector_at(&job->input, &job->own, at), VECTOR * sizeof(T));
    if (READS_GRADIENT) /* Mesa 22.3 crashes on a wide load that nothing uses. */
      load_words(held->gradient[step], vector_at(&job->gradient, &job->own, at),
                 VECTOR * sizeof(T));
  }
}

/* Returns how many vectors it added. */
INLINE int add_chunk(const sweep *job, index_t chunk, const chunk_words *held,
                     accumulator *accumulators) {
  int added = 0;
  UNROLL
  for (int step = 0; step < STEPS; step++) {
    place at = place_of(&job->tiles, &job->own, chunk, step);
    row_terms row = read_row(&job->terms, &job->tiles, job->own.strip, at.row);
    if (!at.exists)
      continue;
    added++;
    UNROLL
    for (int i = 0; i < VECTOR; i++)
      add_element(&accumulators[i % LANES], row, UNPACK(T, held->input[step], i),
                  READS_GRADIENT ? UNPACK(T, held->gradient[step], i) : 0);
  }
  return added;
}

INLINE void map_chunk(const sweep *job, index_t chunk, const chunk_words *held,
                      const affine *maps) {
  UNROLL
  for (int step = 0; step < STEPS; step++) {
    place at = place_of(&job->tiles, &job->own, chunk, step);
    row_terms row = read_row(&job->terms, &job->tiles, job->own.strip, at.row);
    if (!at.exists)
      continue;
    real results[VECTOR];
    UNROLL
    for (int i = 0; i < VECTOR; i++)
      results[i] = map_element(maps[i % LANES], row, UNPACK(T, held->input[step], i),
                               READS_GRADIENT ? UNPACK(T, held->gradient[step], i) : 0);
    STORE(T, vector_at(&job->output, &job->own, at), results, VECTOR);
  }
}

/* From the first chunk, which is held, to the last. */
INLINE void pass_forwards(const sweep *job, chunk_words *held, summary *lanes) {
  accumulator accumulators[LANES];
  affine maps[LANES];
  UNROLL
  for (int lane = 0; lane < LANES; lane++) {
    index_t index = job->own.strip * CHANNELS + channel_of_lane(&job->tiles, &job->own, lane);
    channel_terms channel = read_channel(&job->terms, index, false);
    accumulators[lane] = begin_accumulator(channel, UNPACK(T, held->input[0], lane));
    maps[lane] = map_of(&job->terms, channel, (summary){0});
  }
  index_t vectors = 0;
  NO_UNROLL
  for (index_t chunk = job->own.first_chunk;; load_chunk(job, ++chunk, held)) {
    vectors += add_chunk(job, chunk, held, accumulators);
    if (FROZEN && WRITES)
      map_chunk(job, chunk, held, maps);
    if (chunk == job->own.last_chunk)
      break;
  }
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    lanes[lane] = summary_of(accumulators[lane], vectors * (VECTOR / LANES));
}

/* From the last chunk, which is held, to the first. */
INLINE void pass_backwards(const sweep *job, chunk_words *held,
                           local const shared_storage *shared) {
  affine maps[LANES];
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    maps[lane] = shared->maps[channel_of_lane(&job->tiles, &job->own, lane)];
  NO_UNROLL
  for (index_t chunk = job->own.last_chunk;; load_chunk(job, --chunk, held)) {
    map_chunk(job, chunk, held, maps);
    if (chunk == job->own.first_chunk)
      break;
  }
}

/* Deals out the lanes of all work-items, so that each team holds those of its own channel. */
INLINE summary sort_lanes(const tiling *tiles, const summary *lanes, local shared_storage *shared) {
  if (CHANNELS == 1)
    return lanes[0];
  UNROLL
  for (int lane = 0; lane < LANES; lane++)
    shared->summaries[LOCAL_ID * LANES + lane] = lanes[lane];
  barrier(CLK_LOCAL_MEM_FENCE);
  summary total = {0};
  int plane = tiles->plane.value;
  NO_UNROLL
  for (int i = LOCAL_ID % TEAM; i < (int)tiles->step_rows * plane; i += TEAM) {
    index_t row = i, column = take_digit(&row, tiles->plane);
    int at = (row * CHANNELS + LOCAL_ID / TEAM) * plane + column;
    total = merge_summaries(total, shared->summaries[at]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return total;
}

INLINE summary merge_partials(global const summary *partials, int parts) {
  summary total = {0};
  for (int part = LOCAL_ID % TEAM; part < parts; part += TEAM)
    total = merge_summaries(total, partials[part]);
  return total;
}

INLINE void run_sweep(sweep *job, local shared_storage *shared) {
  index_t group = PHASE == PHASE_FINISH ? (index_t)get_num_groups(0) - 1 - GROUP_ID : GROUP_ID;
  job->own = share_of(&job->tiles, group);
  chunk_words held;
  load_chunk(job, PHASE == PHASE_FINISH ? job->own.last_chunk : job->own.first_chunk, &held);

  index_t index = job->own.strip * CHANNELS + LOCAL_ID / TEAM, channels = job->tiles.channels;
  bool leads = LOCAL_ID % TEAM == 0 && index < channels, records = leads && job->own.part == 0;
  index = min(index, channels - 1);
  /* These loads are issued early, to overlap those of the elements. */
  channel_terms channel = read_channel(&job->terms, index, records);
  global summary *partials = job->partials + index * (index_t)job->tiles.parts;

  summary lanes[LANES], total = {0};
  if (PHASE != PHASE_FINISH)
    pass_forwards(job, &held, lanes);
  if (SUMS) {
    total = PHASE == PHASE_FINISH ? merge_partials(partials, job->tiles.parts)
                                  : sort_lanes(&job->tiles, lanes, shared);
    total = merge_in_team(total, TEAM, shared->summaries);
  }
  if (PHASE == PHASE_SUM) {
    if (leads)
      partials[job->own.part] = total;
    return;
  }
  if (!FROZEN && WRITES) {
    if (leads)
      shared->maps[LOCAL_ID / TEAM] = map_of(&job->terms, channel, total);
    barrier(CLK_LOCAL_MEM_FENCE);
    pass_backwards(job, &held, shared);
  }
  if (records)
    record_channel(&job->terms, index, channel, total);
}

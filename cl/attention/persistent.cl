/*
 * What the warp-specialised kernels share. A group stays on its compute unit and takes tile after
 * tile. Its last four warps are producers, each of which feeds one tensor by TMA:
 *
 *                    forward   grad_query   grad_key_value
 *   ROWS_A           query     query        key               once for each tile
 *   ROWS_B                     grad_out     value
 *   COLUMNS_A        key       key          query             at each step; with its statistics
 *   COLUMNS_B        value     value        grad_out
 *
 * A head is at most RESULT_COLUMNS wide, and is padded to that with zeros. The kernel defines
 * ROW_FEEDS, 1 or 2, and `consume`.
 */
#define OPERAND_DEPTH TILE_COLUMNS
#include "attention/gradients.cl" /* It says how the accumulators lie, and so comes first. */

#include "arch/occupancy.cl"
#include "arch/tma.cl"
#include "tile/held.cl"
#include "tile/pipeline.cl"

enum { ROWS_A, ROWS_B, COLUMNS_A, COLUMNS_B, FEEDS };

#define ROWS_BYTES (TILE_ROWS * RESULT_COLUMNS * 2)
#define COLUMNS_BYTES (STEP * RESULT_COLUMNS * 2)
/* Those of a work-item. Reading a mask's span takes a producer a few more. */
#define PRODUCER_REGISTERS (CONSUMERS > 256 ? 32 : HAS_MASK ? 40 : 24)
#define CONSUMER_REGISTERS (CONSUMERS > 256 ? 160 : HAS_MASK ? 232 : 240)
#define FIRST_PRODUCER (GROUP - 32 * FEEDS)

typedef struct shared_storage {
  uchar rows[ROW_STAGES][ROW_FEEDS][ROWS_BYTES], columns[2][STAGES][COLUMNS_BYTES];
  uchar held[HELD_BYTES + 128];
  tensor_map drafts[FEEDS];
  float statistics[ROWS_ARE_KEYS ? STAGES : 1][2][STEP] __attribute__((aligned(16)));
  stage_barriers of_rows[ROW_STAGES], of_columns[2][STAGES];
  row_scratch scratch;
} shared_storage;

/* A role's view of the group's work. */
typedef struct worker {
  local shared_storage *shared;
  const attention_job *job;
  global tensor_map *maps;
  index_t item;
  bool is_second;
  pipeline_state at_rows, at_columns[2];
} worker;

/* Under a causal mask an item is a long tile and a short one, so that all are the same work. */
INLINE bool take_tile(worker *self, attention_tile *tile) {
  const attention_problem *problem = self->job->problem;
  index_t head = self->item;
  bool exists = head < (index_t)problem->all_items;
  int number = take_digit(&head, problem->items), partner = problem->row_tiles - 1 - number;
  place_tile(tile, self->job, head, self->is_second ? partner : number, 0);
  self->is_second = problem->pairs_tiles && !self->is_second && partner != number;
  self->item += self->is_second ? 0 : get_num_groups(0);
  return exists;
}

/* Producers */

INLINE bool feeds_queries(int feed) {
  return feed < COLUMNS_A != ROWS_ARE_KEYS;
}

INLINE void map_feed(const worker *self, int feed) {
  const attention_job *job = self->job;
  const attention_problem *problem = job->problem;
  bool of_queries = feeds_queries(feed), is_b = feed % 2;
#define CHOOSE(prefix, suffix)                                                                     \
  (of_queries ? (is_b ? prefix grad_out suffix : prefix query suffix)                              \
              : (is_b ? prefix value suffix : prefix key suffix))
  tma_tensor tensor = {
      .data = CHOOSE(job->, +0),
      .sizes = {is_b ? problem->value_size : problem->key_size,
                of_queries ? problem->queries : problem->keys,
                of_queries ? problem->heads : divide(problem->heads, problem->sharing),
                problem->batch},
      .panel_lines = feed < COLUMNS_A ? TILE_ROWS : STEP,
      .strides = {CHOOSE(problem->, .row), CHOOSE(problem->, .head), CHOOSE(problem->, .batch)}};
  publish_map(self->maps + feed, self->shared->drafts + feed, tensor);
}

INLINE bool is_producer_of(int feed) {
  return HAS_ROLES || LOCAL_ID == FIRST_PRODUCER + 32 * feed;
}

INLINE void copy_head(local uchar *to, int lines, const worker *self, int feed,
                      const attention_tile *tile, int head, int line, local mbarrier *full) {
  UNROLL
  for (int left = 0; left < RESULT_COLUMNS; left += 64)
    copy_panel(to + byte_in_panels(lines, 0, left), self->maps + feed, lines,
               (int4)(left, line, feeds_queries(feed) ? head : tile->key_head, tile->batch), full);
}

INLINE void produce_rows(const worker *self, int feed, const attention_tile *tile) {
  local shared_storage *shared = self->shared;
  local mbarrier *full = &shared->of_rows[self->at_rows.stage].full;
  producer_acquire(shared->of_rows, self->at_rows);
  if (!is_producer_of(feed))
    return;
  copy_head(shared->rows[self->at_rows.stage][feed], TILE_ROWS, self, feed, tile, tile->first_head,
            tile->row, full);
  mbarrier_arrive(full);
}

INLINE void produce_columns(const worker *self, pipeline_state at, int feed,
                            const attention_tile *tile, int head, int column) {
  local shared_storage *shared = self->shared;
  local mbarrier *full = &shared->of_columns[feed % 2][at.stage].full;
  producer_acquire(shared->of_columns[feed % 2], at);
  if (!is_producer_of(feed))
    return;
  copy_head(shared->columns[feed % 2][at.stage], STEP, self, feed | COLUMNS_A, tile, head, column,
            full);
  if (ROWS_ARE_KEYS)
    copy_vectors_of_16(
        (local uint4 *)shared->statistics[at.stage][feed % 2],
        (global const uint4 *)(statistics_of(self->job, tile, head, feed % 2) + column), STEP / 4,
        full);
  mbarrier_arrive(full);
}

/* One work-item of each warp does this. */
INLINE void produce(worker *self, int feed) {
  attention_tile tile;
  while (take_tile(self, &tile)) {
    if (feed < COLUMNS_A) {
      produce_rows(self, feed, &tile);
      next_stage(&self->at_rows, ROW_STAGES);
      continue;
    }
    for (int head = tile.first_head; head < tile.end_head; head++) {
      NO_UNROLL
      for (int column = tile.first; column < tile.end; column += STEP) {
        produce_columns(self, self->at_columns[0], feed, &tile, head, column);
        next_stage(&self->at_columns[0], STAGES);
      }
    }
  }
}

/* Consumers. Without roles they are their own producers. */

INLINE void await_rows(const worker *self, const attention_tile *tile) {
  for (int feed = 0; feed < ROW_FEEDS && !HAS_ROLES; feed++)
    produce_rows(self, feed, tile);
  consumer_wait(self->shared->of_rows, self->at_rows);
}

INLINE void release_rows(worker *self) {
  consumer_release(self->shared->of_rows, self->at_rows.stage);
  next_stage(&self->at_rows, ROW_STAGES);
}

INLINE void await_columns(const worker *self, int feed, const attention_tile *tile, int head,
                          int column) {
  if (!HAS_ROLES)
    produce_columns(self, self->at_columns[feed % 2], feed, tile, head, column);
  consumer_wait(self->shared->of_columns[feed % 2], self->at_columns[feed % 2]);
}

INLINE void release_columns(worker *self, int feed) {
  consumer_release(self->shared->of_columns[feed % 2], self->at_columns[feed % 2].stage);
  next_stage(&self->at_columns[feed % 2], STAGES);
}

INLINE local const uchar *columns_of(const worker *self, int feed) {
  return self->shared->columns[feed % 2][self->at_columns[feed % 2].stage];
}

/* Starts the dot products of the columns that `feed` has brought, and the rows that go with them.
 */
INLINE void multiply_rows(score_tile scores, const worker *self, int feed) {
  multiply_operands(scores, STEP,
                    (operand){self->shared->rows[self->at_rows.stage][feed % 2], TILE_ROWS, true},
                    (operand){columns_of(self, feed), STEP, true}, RESULT_COLUMNS, false);
}

/* Starts to add those columns, times the weights that are held. */
INLINE void add_weighted_rows(result_tile result, held_tile weights, const worker *self, int feed) {
  multiply_held(result, RESULT_COLUMNS, weights, self->shared->held,
                (operand){columns_of(self, feed), STEP, false});
}

INLINE void consume(worker *self, const attention_tile *tile);

INLINE void play_roles(local shared_storage *shared, const attention_job *job,
                       global tensor_map *maps) {
  RESIDENT_GROUPS(1);
  worker self = {shared, job, maps + FEEDS * GROUP_ID, GROUP_ID};
  int feed = (LOCAL_ID - FIRST_PRODUCER) / 32;
  bool has_feed = LOCAL_ID >= FIRST_PRODUCER && (feed != ROWS_B || ROW_FEEDS == 2);
  if (has_feed)
    map_feed(&self, feed);
  if (LOCAL_ID < CONSUMERS) {
    open_pipeline(shared->of_rows, ROW_STAGES, ROW_FEEDS);
    open_pipeline(shared->of_columns[0], 2 * STAGES, 1);
  }
  barrier_of_roles();
  if (LOCAL_ID >= CONSUMERS && HAS_ROLES) {
    if (CONSUMERS > 128) /* One warpgroup has enough already. */
      shrink_registers(PRODUCER_REGISTERS);
    if (has_feed && LOCAL_ID % 32 == 0)
      produce(&self, feed);
  } else {
    if (CONSUMERS > 128)
      grow_registers(CONSUMER_REGISTERS);
    if (LOCAL_ID >= CONSUMERS - 128)
      pass_turn();
    attention_tile tile;
    while (take_tile(&self, &tile))
      consume(&self, &tile);
  }
}

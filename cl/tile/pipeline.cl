/*
 * A pipeline: stages in local memory that producers fill and consumers empty, round and round.
 *
 *   producer:  producer_acquire, copy into the stage, arrive at its `full`, next_stage
 *   consumer:  consumer_wait, multiply, next_stage; consumer_release once the products are done
 */
#include "arch/mbarrier.cl"

typedef struct stage_barriers {
  mbarrier full, empty;
} stage_barriers;

/* Each side counts for itself, from zeros. The phase flips with each round. */
typedef struct pipeline_state {
  uint stage, phase;
} pipeline_state;

INLINE void next_stage(pipeline_state *at, uint stages) {
  bool wraps = at->stage + 1 == stages;
  at->phase ^= wraps;
  at->stage = wraps ? 0 : at->stage + 1;
}

/* For consumers, before barrier_of_roles. A warp opens one at a time, so each takes its share. */
INLINE void open_pipeline(local stage_barriers *barriers, int stages, int producers) {
  NO_UNROLL
  for (int stage = LOCAL_ID / 32; stage < stages && LOCAL_ID % 32 == 0; stage += CONSUMERS / 32) {
    mbarrier_init(&barriers[stage].full, producers);
    mbarrier_init(&barriers[stage].empty, CONSUMERS / 32);
  }
}

INLINE void producer_acquire(local stage_barriers *barriers, pipeline_state at) {
  mbarrier_wait(&barriers[at.stage].empty, at.phase ^ 1); /* The first round need not wait. */
}

INLINE void consumer_wait(local stage_barriers *barriers, pipeline_state at) {
  mbarrier_wait(&barriers[at.stage].full, at.phase);
}

INLINE void consumer_release(local stage_barriers *barriers, uint stage) {
  if (LOCAL_ID % 32 == 0)
    mbarrier_arrive(&barriers[stage].empty);
}

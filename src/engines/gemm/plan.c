/* Choosing a product's plan: each tile and split is priced by a model, and the cheapest wins. */
#include "engines/gemm/plan.h"

#include "runtime/tuning/tuning.h"

#include <math.h>

/* These force a choice, where it is possible. 0 leaves it to the model. */
TUNABLE(gemm_tile, 0, 0, ANY_TILE, LAST_TILE);
TUNABLE(gemm_splits, 0, 0, 0, 1024);
TUNABLE(gemm_stages, 0, 0, 0, 12);
enum { DIRECT_NEVER, DIRECT_IF_CHEAPER, DIRECT_ALWAYS };
SWITCH_TUNABLE(gemm_direct, DIRECT_IF_CHEAPER, DIRECT_IF_CHEAPER, DIRECT_NEVER, DIRECT_ALWAYS);
/* For tests: a product fails if the tile that gemm_tile names does not suit it. */
SWITCH_TUNABLE(gemm_strict, 0, 0, 0, 1);

/* The times are a compute unit's, fitted on an H100. */
typedef struct tile_choice {
  int rows, columns;
  gemm_schedule schedule;
  int resident;    /* Groups that share a compute unit, if there are enough. */
  double step_us;  /* For each slice of the depth. */
  double tile_us;  /* For each tile. */
  double start_us; /* Once. */
} tile_choice;

static const tile_choice matrix_tiles[] = {
    [PIPELINED_64x64] = {64, 64, SCHEDULE_PIPELINED, 4, 0.19, 0.24, 6.06},
    [PIPELINED_64x128] = {64, 128, SCHEDULE_PIPELINED, 3, 0.30, 0.47, 6.24},
    [PIPELINED_128x64] = {128, 64, SCHEDULE_PIPELINED, 3, 0.34, 0.45, 6.22},
    [PIPELINED_128x128] = {128, 128, SCHEDULE_PIPELINED, 2, 0.47, 1.06, 5.98},
    [PERSISTENT_128x64] = {128, 64, SCHEDULE_PERSISTENT, 1, 0.24, 1.04, 6.56},
    [PERSISTENT_64x192] = {64, 192, SCHEDULE_PERSISTENT, 1, 0.30, 1.41, 6.58},
    [PERSISTENT_128x128] = {128, 128, SCHEDULE_PERSISTENT, 1, 0.39, 1.33, 6.59},
    [PERSISTENT_128x192] = {128, 192, SCHEDULE_PERSISTENT, 1, 0.53, 1.57, 6.90},
    [PERSISTENT_128x256] = {128, 256, SCHEDULE_PERSISTENT, 1, 0.70, 1.81, 6.78},
    [TMA_64x64] = {64, 64, SCHEDULE_TMA, 1, 0.14, 1.07, 6.15},
    [TMA_64x128] = {64, 128, SCHEDULE_TMA, 1, 0.20, 1.64, 6.20},
    [TMA_128x128] = {128, 128, SCHEDULE_TMA, 1, 0.345, 1.33, 6.65},
    [TMA_128x192] = {128, 192, SCHEDULE_TMA, 1, 0.474, 1.57, 7.01},
    [TMA_128x256] = {128, 256, SCHEDULE_TMA, 1, 0.645, 1.81, 7.41},
    [TMA_64x256] = {64, 256, SCHEDULE_TMA, 1, 0.38, 1.8, 7},
    [TMA_128x64] = {128, 64, SCHEDULE_TMA, 1, 0.22, 1.1, 6.5},
    [TMA_64x32] = {64, 32, SCHEDULE_TMA, 1, 0.13, 0.9, 6},
    [TMA_128x160] = {128, 160, SCHEDULE_TMA, 1, 0.42, 1.45, 6.85},
    [TMA_192x128] = {192, 128, SCHEDULE_TMA, 1, 0.49, 1.57, 7.05}};
static const tile_choice portable_tiles[] = {
    [PORTABLE_64x64] = {64, 64, SCHEDULE_PIPELINED, 4, 0.55, 0.4, 6},
    [PORTABLE_128x128] = {128, 128, SCHEDULE_PIPELINED, 2, 1.6, 1.2, 6}};
/* A slice of two terms has as many products as one of three, which is half as deep. */
static const tile_choice term_tiles[] = {
    [PIPELINED_64x64] = {64, 64, SCHEDULE_PIPELINED, 4, 0.42, 0.5, 6.5},
    [PIPELINED_64x128] = {64, 128, SCHEDULE_PIPELINED, 2, 0.62, 1, 6.5},
    [PIPELINED_128x64] = {128, 64, SCHEDULE_PIPELINED, 2, 0.58, 1, 6.5},
    [PIPELINED_128x128] = {128, 128, SCHEDULE_PIPELINED, 2, 0.9, 1.5, 6.5},
    [TERMS_128x256] = {128, 256, SCHEDULE_PIPELINED, 1, 1.7, 6, 6.5}};

enum { MOST_STAGES = 12, COPY_PRODUCERS = 128, TMA_PRODUCERS = 64 };

/* A product, and what a device can do for it. */
typedef struct problem {
  const op_call *call;
  gemm_shape shape;
  bool portable;
  tier_traits traits;
  int narrowest; /* The shorter of the factors' vectors. */
  int terms, planes, slice_depth;
} problem;

typedef struct candidate {
  const tile_choice *tile;
  int64_t tiles, splits;
  double us;
} candidate;

/* A persistent group also keeps its epilogue's staging. 16 bytes a line cover its mbarriers and
 * maps too. */
static int64_t fitting_stages(const problem *job, const tile_choice *tile) {
  int sides = tile->rows + (int)round_up(tile->columns, 64),
      room = (int)smaller(job->traits.local_bytes, 1 << 20);
  if (tile->schedule != SCHEDULE_PIPELINED)
    room -= tile->rows * (job->planes ? (32 + 8) * 4 : (tile->columns + 8) * 2) + sides * 16;
  return room / (sides * MATRIX_DEPTH * 2 * larger(job->planes, 1));
}

static bool may_use_tma(const problem *job) {
  return job->traits.tma && (job->shape.has_plain_lines || job->shape.needs_tma);
}

/* The registers must hold a slice, and at full precision a second tile of accumulators. */
static bool suits_terms(const problem *job, const tile_choice *tile) {
  bool is_hopper = job->traits.pipelines;
  int most_sides = !is_hopper ? (job->narrowest == 1 || job->terms == 3 ? 128 : 192)
                   : job->narrowest == 1 || job->terms == 3 ? 256
                                                            : 384;
  int staging = tile->rows * (tile->columns + 8) * 4 + (tile->rows + tile->columns) * 12;
  return tile->rows + tile->columns <= most_sides && fitting_stages(job, tile) >= 2 &&
         staging <= job->traits.local_bytes;
}

static bool suits(const problem *job, const tile_choice *tile) {
  if (job->terms)
    return suits_terms(job, tile);
  if (tile->rows > 128 && group_size(job->call, 512) < 512)
    return false;
  if (job->shape.needs_tma && (tile->columns % 64 || (job->planes && tile->rows > 128)))
    return false; /* A panel of windows lies within one tap, and planes need the registers. */
  if (job->shape.needs_tma) /* Three planes need a second tile of accumulators. */
    return tile->schedule == SCHEDULE_TMA && fitting_stages(job, tile) >= 2 &&
           (job->planes < 3 || tile->columns <= 128);
  if (job->portable) /* Else the accumulators would not fit in registers. */
    return tile->rows == 64 ||
           (job->shape.dtype != CLOPS_F64 && !has_few_registers(job->call->device));
  /* Nor would narrow copies that must wait there, except beside the fewest accumulators. */
  if (!job->traits.async_copies && job->narrowest < 4 && tile->rows + tile->columns > 128)
    return false;
  /* The few producers could not hold the addresses of narrower copies. */
  if (tile->schedule != SCHEDULE_PIPELINED && (!job->traits.pipelines || job->narrowest < 4))
    return false;
  if (tile->schedule == SCHEDULE_TMA && !may_use_tma(job))
    return false;
  return fitting_stages(job, tile) >= 2;
}

/* The time of the units' work, and that of the waits for memory which resident groups share. */
static double price(const problem *job, candidate given) {
  const double finish_us = 2.9, partial_us = 2.4e-6, wait_us = 0.19, element_wait_us = 2;
  const tile_choice *tile = given.tile;
  const gemm_shape *shape = &job->shape;
  double splits = (double)given.splits, rows = (double)shape->rows,
         columns = (double)shape->columns;
  double groups = ceil((double)given.tiles * splits / (double)compute_units(job->call));
  double steps = ceil((double)shape->depth / splits / (job->portable ? 16 : job->slice_depth));
  double step_us = tile->step_us;
  double waits =
      tile->schedule == SCHEDULE_TMA ? 0 : ceil(groups / tile->resident) * steps * wait_us;
  if (!job->portable) { /* Part of a step goes into copying, which edges spare. */
    double filled =
        (double)(smaller(shape->rows, tile->rows) + smaller(shape->columns, tile->columns)) /
        (tile->rows + tile->columns);
    step_us *= (0.58 + 0.42 * filled) * (job->narrowest == (job->terms ? 4 : 8) ? 1 : 1.7);
    step_us *= job->planes ? job->planes * (job->planes + 1) / 2. : 1;
    waits *= job->terms ? 3 : job->narrowest == 1 ? element_wait_us / wait_us : 1;
  }
  double work = groups * (steps * step_us + tile->tile_us);
  double us = tile->start_us + sqrt(work * work + waits * waits);
  return splits > 1 ? us + finish_us + splits * (double)shape->batch * rows * columns * partial_us
                    : us;
}

/* Split-K pays only where it fills the device, so the candidates are those that just do. */
static candidate best_candidate(const problem *job, const tile_choice *tile) {
  const gemm_shape *shape = &job->shape;
  int64_t across = divide_up(shape->columns, tile->columns), forced = TUNED(job->call, gemm_splits);
  candidate best = {tile, shape->batch * divide_up(shape->rows, tile->rows) * across, 1, 0};
  int64_t room = shape->most_partials / (shape->batch * shape->rows * across * tile->columns);
  int64_t most = larger(smaller(shape->depth / MATRIX_DEPTH, room), 1);
  best.splits = clamped(forced, 1, most);
  best.us = price(job, best);
  candidate other = best;
  for (int waves = 1; waves <= 4 && other.splits < most && !forced; waves *= 2) {
    other.splits = smaller(waves * compute_units(job->call) / best.tiles, most);
    other.us = other.splits > 1 ? price(job, other) : INFINITY;
    best = other.us < best.us ? other : best;
  }
  return best;
}

/* Only one kind of persistent kernel competes: that with TMA, unless its panels would be partly
 * empty. */
static bool competes(const problem *job, const tile_choice *tile) {
  const gemm_shape *shape = &job->shape;
  if (tile->columns % 64 &&
      !shape->is_b_k_major) /* Its panels would straddle lines of the cache. */
    return false;
  bool fills_panels = shape->needs_tma ||
                      smaller(shape->depth, smaller(shape->rows, shape->columns)) >= MATRIX_DEPTH;
  return tile->schedule != (may_use_tma(job) && fills_panels ? SCHEDULE_PERSISTENT : SCHEDULE_TMA);
}

static const tile_choice *tiles_of(const problem *job) {
  return job->portable ? portable_tiles : job->terms ? term_tiles : matrix_tiles;
}

static candidate choose(const problem *job) {
  const tile_choice *tiles = tiles_of(job);
  int last = job->portable ? PORTABLE_128x128 : job->terms ? TERMS_128x256 : LAST_TILE;
  int64_t forced = TUNED(job->call, gemm_tile) <= last ? TUNED(job->call, gemm_tile) : ANY_TILE;
  int first = job->shape.needs_tma ? TMA_64x64 : 1; /* It suits every product. */
  candidate best = best_candidate(job, &tiles[first]);
  if (job->shape.smallest_tile)
    return best;
  for (int i = first + 1; i <= (forced ? forced : last);
       i++) { /* If forced, the last that suits. */
    if (!suits(job, &tiles[i]) || !(forced || competes(job, &tiles[i])))
      continue;
    candidate other = best_candidate(job, &tiles[i]);
    best = forced || other.us < best.us ? other : best;
  }
  return best;
}

static void plan_pipeline(const problem *job, const tile_choice *tile, gemm_plan *plan) {
  int64_t steps = job->shape.depth_grows ? 3 : plan->split_depth / MATRIX_DEPTH;
  int64_t forced = TUNED(job->call, gemm_stages);
  bool shallow = steps <= 3 || plan->all_tiles > compute_units(job->call);
  int64_t wanted = forced                      ? larger(forced, 2)
                   : !job->traits.async_copies ? 2
                   : shallow                   ? 3
                                               : MOST_STAGES;
  plan->stages = steps == 1 ? 1 : (int)smaller(wanted, fitting_stages(job, tile));
  plan->pending = job->traits.async_products && plan->stages >= 4;
  plan->ahead = steps == 1 ? 1 : plan->stages - 1 - plan->pending;
}

static void plan_terms(const problem *job, const tile_choice *tile, gemm_plan *plan) {
  plan->pending = job->traits.async_products && job->terms < 3 && fitting_stages(job, tile) >= 3;
  plan->stages = 2 + plan->pending;
}

static gemm_plan direct_plan(const gemm_shape *shape) {
  gemm_plan plan = {.kernel = "gemm/direct",
                    .schedule = SCHEDULE_DIRECT,
                    .tile_rows = shape->rows > 2 ? 4 : 1,
                    .tile_columns = 1,
                    .group = 256,
                    .splits = 1};
  plan.all_tiles = shape->batch * divide_up(shape->rows, plan.tile_rows) * shape->columns;
  plan.groups = divide_up(plan.all_tiles, plan.group);
  return plan;
}

/* Tiles lose only where there are many, each nearly empty. Deep rows would outgrow the cache. */
static bool goes_direct(const problem *job, candidate tiled) {
  const double start_us = 5.5, wait_us = 0.1, instruction_us = 8.5e-6;
  const gemm_shape *shape = &job->shape;
  int64_t policy = TUNED(job->call, gemm_direct), units = compute_units(job->call);
  if (!shape->may_go_direct || shape->needs_tma || policy == DIRECT_NEVER)
    return false;
  if (policy == DIRECT_ALWAYS)
    return true;
  if (TUNED(job->call, gemm_tile) || tiled.tiles < 4 * units || shape->depth > MATRIX_DEPTH)
    return false;
  gemm_plan plan = direct_plan(shape);
  double depth = (double)shape->depth;
  double instructions = 90 + depth * 4 * (plan.tile_rows + 1);
  double work = (double)plan.all_tiles * instructions * instruction_us / (double)units;
  return start_us + depth * wait_us + work < tiled.us;
}

static gemm_plan tiled_plan(const problem *job, int tier, candidate best) {
  const tile_choice *tile = best.tile;
  gemm_plan plan = {.schedule = tile->schedule,
                    .tier = tier,
                    .tile_rows = tile->rows,
                    .tile_columns = tile->columns,
                    .tile_depth = job->slice_depth,
                    .terms = job->terms,
                    .planes = job->planes,
                    .group = tile_group(tier, tile->rows)};
  plan.split_depth = round_up(divide_up(job->shape.depth, best.splits), plan.tile_depth);
  plan.splits = divide_up(job->shape.depth, plan.split_depth);
  plan.groups = plan.all_tiles = best.tiles * plan.splits;
  if (job->portable) {
    plan.kernel = "gemm/portable";
  } else if (tile->schedule != SCHEDULE_PIPELINED) {
    plan.kernel = "gemm/persistent";
    if (tier == TIER_WGMMA)
      plan.group += tile->schedule == SCHEDULE_TMA ? TMA_PRODUCERS : COPY_PRODUCERS;
    plan.groups = smaller(plan.all_tiles, compute_units(job->call));
    plan.stages = (int)smaller(fitting_stages(job, tile), MOST_STAGES);
  } else {
    plan.kernel = "gemm/pipelined";
    (job->terms ? plan_terms : plan_pipeline)(job, tile, &plan);
  }
  return plan;
}

clops_status plan_gemm(const op_call *call, int tier, gemm_shape shape, gemm_plan *plan) {
  int planes = shape.needs_tma ? terms_of(call, tier, shape.dtype) : 0;
  int terms = terms_of(call, tier, shape.dtype) - planes;
  problem job = {call,
                 shape,
                 tier == TIER_PORTABLE,
                 traits_of_tier(call, tier),
                 (int)smaller(shape.a_vector, shape.b_vector),
                 terms,
                 planes,
                 tile_depth(call, tier, terms)};
  candidate best = choose(&job);
  if (TUNED(call, gemm_strict) && best.tile - tiles_of(&job) != TUNED(call, gemm_tile))
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "tile %d of tier %d does not suit this product",
                   (int)TUNED(call, gemm_tile), tier);
  *plan = goes_direct(&job, best) ? direct_plan(&shape) : tiled_plan(&job, tier, best);
  return CLOPS_OK;
}

bool gemm_plan_is_forced(const op_call *call) {
  return TUNED(call, gemm_tile) || TUNED(call, gemm_splits) ||
         TUNED(call, gemm_direct) == DIRECT_ALWAYS;
}

void gemm_force_tile(device *target, gemm_tile tile) {
  (void)tuning_override(target, &tunable_gemm_tile, tile);
  (void)tuning_override(target, &tunable_gemm_splits, 1);
}

/* Choosing a product's plan: each tile and split is priced by a model, and the cheapest wins. */
#include "engines/gemm_plan.h"

#include "engines/gemm_tier.h"
#include "runtime/tuning.h"

#include <math.h>

/* These force a choice, where it is possible. 0 leaves it to the model. */
TUNABLE(gemm_tile, 0, 0, 0, 16);
TUNABLE(gemm_splits, 0, 0, 0, 1024);
TUNABLE(gemm_stages, 0, 0, 0, 8);
TUNABLE(gemm_pending, 1, 1, 0, 1);
POWER_OF_TWO_TUNABLE(gemm_portable_depth, 16, 8, 8, 16);

typedef struct tile_choice {
  int rows, columns;
  int resident;    /* Groups that share a compute unit, if there are enough. */
  double step_us;  /* A compute unit's time for one slice of the depth. */
  double fixed_us; /* Filling the pipeline and storing, which groups that share a unit overlap. */
  bool streams;
} tile_choice;

static const tile_choice matrix_tiles[] = {
    {64, 64, 4, 0.20, 1.6, false},   {64, 128, 3, 0.30, 1.9, false},
    {128, 64, 3, 0.30, 1.9, false},  {64, 192, 2, 0.40, 2.2, false},
    {64, 256, 2, 0.50, 2.5, false},  {128, 128, 2, 0.40, 2.4, false},
    {128, 192, 1, 0.54, 3.0, false}, {128, 256, 1, 0.68, 3.6, false},
    {64, 64, 2, .16, .5, true},      {64, 128, 1, .23, .7, true},
    {128, 64, 1, .23, .7, true},     {64, 192, 1, .3, .9, true},
    {64, 256, 1, .38, 1.1, true},    {128, 128, 1, .33, 1.1, true},
    {128, 192, 1, .48, 1.4, true},   {128, 256, 1, .62, 1.7, true}};
static const tile_choice portable_tiles[] = {{64, 64, 4, 0.55, 1.5, false},
                                             {128, 128, 2, 1.6, 2.5, false}};

enum { MATRIX_DEPTH = 64, MOST_STAGES = 6, LEAST_SPLIT_DEPTH = 64 };

static int64_t stage_bytes(const tile_choice *tile) {
  return (int64_t)(tile->rows + tile->columns) * MATRIX_DEPTH * 2;
}

/* The streamed kernel keeps its table of results beside the ring. */
static int64_t fitting_stages(tier_traits traits, const tile_choice *tile) {
  if (!tile->streams)
    return traits.local_bytes / stage_bytes(tile);
  int64_t table_bytes =
      (int64_t)tile->rows * (tile->columns + 8) * 2 + (int64_t)(tile->rows + tile->columns) * 16;
  return (traits.local_bytes / tile->resident - table_bytes) / stage_bytes(tile);
}

static bool suits(const op_call *call, int tier, gemm_shape shape, const tile_choice *tile) {
  if (tier == TIER_PORTABLE) /* Else the sums of f64 would not fit in registers. */
    return shape.dtype != CLOPS_F64 || tile->rows == 64;
  tier_traits traits = gemm_tier_traits(call, tier);
  return fitting_stages(traits, tile) >= 2 && (traits.streams || !tile->streams) &&
         tile->columns <= traits.most_columns && tile->columns % traits.column_step == 0 &&
         /* Else the addresses of the copies would not fit in registers. */
         ((tile->columns <= 128 && !tile->streams) || smaller(shape.a_vector, shape.b_vector) >= 4);
}

static int64_t groups_per_unit(const op_call *call, gemm_shape shape, const tile_choice *tile,
                               int64_t splits) {
  int64_t tiles = divide_up(shape.rows, tile->rows) * divide_up(shape.columns, tile->columns);
  return divide_up(shape.batch * tiles * splits, compute_units(call));
}

static double price(const op_call *call, gemm_shape shape, const tile_choice *tile, int step_depth,
                    int64_t splits) {
  const double finish_us = 3, partial_bytes_per_us = 1.5e6;
  int64_t groups = groups_per_unit(call, shape, tile, splits);
  double steps = ceil((double)shape.depth / (double)(splits * step_depth));
  double us = (double)groups * steps * tile->step_us +
              (double)divide_up(groups, tile->resident) *
                  (tile->fixed_us + (smaller(shape.a_vector, shape.b_vector) == 1) * steps * 1.2);
  if (splits > 1)
    us += finish_us +
          (double)(splits * shape.batch * shape.rows * shape.columns) * 4 / partial_bytes_per_us;
  return us;
}

/* A split pays only where it fills the device, so the candidates are those that just do. */
static int64_t best_splits(const op_call *call, gemm_shape shape, const tile_choice *tile,
                           int step_depth, double *least_us) {
  int64_t tiles =
      shape.batch * divide_up(shape.rows, tile->rows) * divide_up(shape.columns, tile->columns);
  int64_t room =
      shape.most_partials / shape.batch / shape.rows / round_up(shape.columns, tile->columns);
  int64_t most = larger(smaller(shape.depth / LEAST_SPLIT_DEPTH, room), 1), best = 1;
  if (TUNED(call, gemm_splits))
    best = smaller(TUNED(call, gemm_splits), most);
  *least_us = price(call, shape, tile, step_depth, best);
  for (int waves = 1; waves <= 4 && most > 1 && !TUNED(call, gemm_splits); waves *= 2) {
    int64_t splits = smaller(waves * compute_units(call) / tiles, most);
    double us = splits > 1 ? price(call, shape, tile, step_depth, splits) : INFINITY;
    if (us < *least_us) {
      *least_us = us;
      best = splits;
    }
  }
  return best;
}

static void plan_pipeline(const op_call *call, int tier, gemm_shape shape, const tile_choice *tile,
                          gemm_plan *plan) {
  tier_traits traits = gemm_tier_traits(call, tier);
  int64_t steps = plan->split_depth / MATRIX_DEPTH, fitting = fitting_stages(traits, tile);
  if (tile->streams) {
    plan->stages = (int)smaller(fitting, MOST_STAGES);
    return;
  }
  bool shared = groups_per_unit(call, shape, tile, plan->splits) > 1 && tile->resident > 1;
  int64_t wanted = TUNED(call, gemm_stages) ? larger(TUNED(call, gemm_stages), 2)
                   : !traits.async_copies   ? 2
                   : shared                 ? clamped(fitting / tile->resident, 2, 3)
                                            : MOST_STAGES;
  if (steps <= 2) {
    plan->stages = plan->ahead = (int)steps;
    return;
  }
  plan->stages = (int)smaller(wanted, fitting);
  plan->pending = traits.async_products && plan->stages >= 4 && TUNED(call, gemm_pending);
  plan->ahead = plan->stages - 1 - plan->pending;
}

gemm_plan plan_gemm(const op_call *call, int tier, gemm_shape shape) {
  bool portable = tier == TIER_PORTABLE;
  const tile_choice *tiles = portable ? portable_tiles : matrix_tiles, *best = tiles;
  int count = portable ? COUNT_OF(portable_tiles) : COUNT_OF(matrix_tiles);
  gemm_plan plan = {.tier = tier, .tile_depth = MATRIX_DEPTH, .splits = 1};
  if (portable)
    plan.tile_depth = local_memory(call) < 48 << 10 ? 8 : (int)TUNED(call, gemm_portable_depth);

  double least_us = INFINITY;
  for (int i = 0; i < count; i++) {
    if (!suits(call, tier, shape, &tiles[i]))
      continue;
    double us = 0;
    int64_t splits = best_splits(call, shape, &tiles[i], portable ? 16 : MATRIX_DEPTH, &us);
    if (i < TUNED(call, gemm_tile) &&
        TUNED(call, gemm_tile) <= count) /* The named tile, or the largest before it that suits. */
      us = -i;
    if (us < least_us) {
      least_us = us;
      best = &tiles[i];
      plan.splits = splits;
    }
  }
  plan.tile_rows = best->rows;
  plan.tile_columns = best->columns;
  plan.kernel = portable ? "gemm/portable" : best->streams ? "gemm/streamed" : "gemm/pipelined";
  plan.group = portable ? 256 : 2 * best->rows + (best->streams && tier == TIER_WGMMA ? 128 : 0);
  plan.split_depth = round_up(divide_up(shape.depth, plan.splits), plan.tile_depth);
  plan.splits = divide_up(shape.depth, plan.split_depth);
  plan.all_tiles = shape.batch * plan.splits * divide_up(shape.rows, best->rows) *
                   divide_up(shape.columns, best->columns);
  plan.groups = best->streams ? smaller(plan.all_tiles, compute_units(call) * best->resident)
                              : plan.all_tiles;
  if (!portable)
    plan_pipeline(call, tier, shape, best, &plan);
  return plan;
}

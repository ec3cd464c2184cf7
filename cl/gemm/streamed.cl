/*
 * Products on matrix units that run in the background. A group stays on its compute unit and takes
 * tile after tile. Some work-items only fill the ring, on into the next tile, and the others only
 * multiply. Those store each tile while the products of the next are under way.
 */
#define LOADERS (HAS_ROLES ? GROUP - MULTIPLIERS : GROUP)
#include "arch/relay.cl"
#include "gemm/loader.cl"
#include "gemm/table.cl"

typedef struct workshop {
  uchar ring[STAGES][STAGE_BYTES];
  tile_table table;
  ulong filled[STAGES], emptied[STAGES];
} workshop;

typedef struct ring_place {
  uint stage, lap;
} ring_place;

INLINE ring_place place_after(ring_place at) {
  return at.stage + 1 < STAGES ? (ring_place){at.stage + 1, at.lap} : (ring_place){0, at.lap ^ 1};
}

INLINE void fill_stage(local workshop *shop, ring_place at, const factor_reader *from_a,
                       const factor_reader *from_b) {
  held_slice held_a, held_b;
  await_signal(&shop->emptied[at.stage], at.lap ^ 1); /* The first lap need not wait. */
  load_slice(shop->ring[at.stage], held_a, from_a, A_SLICING);
  load_slice(shop->ring[at.stage] + A_BYTES, held_b, from_b, B_SLICING);
  land_slice(shop->ring[at.stage], held_a, A_SLICING);
  land_slice(shop->ring[at.stage] + A_BYTES, held_b, B_SLICING);
  raise_filled(&shop->filled[at.stage]);
}

/* The multipliers take one more turn, which only stores. */
INLINE void work(bool fills, bool multiplies, local workshop *shop, gemm_problem problem,
                 INPUT(T, a), INPUT(T, b), global PARTIAL *partials, global T *out,
                 global const T *bias, float alpha, float beta) {
  index_t groups = get_num_groups(0), all = problem.all_tiles, number = GROUP_ID;
  tile_place following = place_tile(&problem, number), in_table = following;
  int stored = TILE_COLUMNS; /* Columns of the table. */
  T own_bias[OWN_HEADINGS];
  if (multiplies)
    fetch_bias(own_bias, bias, &problem, following);
  ring_place at = {0, 0};
  for (; number < all || stored < TILE_COLUMNS; number += groups) {
    tile_place tile = following;
    bool exists = number < all;
    index_t steps = exists ? (tile.depth_end - tile.depth + TILE_DEPTH - 1) / TILE_DEPTH : 1;
    OPEN_FACTORS(from_a, from_b);
    float sums[SUMS] = {0};
    uint previous = 0;

    NO_UNROLL
    for (index_t step = 0; step < steps; step++) {
      if (fills && exists) {
        seek_factors(&from_a, &from_b, &problem, tile.depth + step * TILE_DEPTH, tile.depth_end);
        fill_stage(shop, at, &from_a, &from_b);
      }
      if (multiplies && exists) {
        await_signal(&shop->filled[at.stage], at.lap);
        expose_stage();
        multiply_stage(sums, shop->ring[at.stage]);
        await_products(sums, 1);
        if (step > 0)
          raise_emptied(&shop->emptied[previous]);
      }
      previous = at.stage;
      at = place_after(at);
      /* Spread over the steps, since memory could not take all groups' tiles at once. */
      NO_UNROLL
      for (; stored < TILE_COLUMNS && stored / 64 * steps < (step + 1) * (TILE_COLUMNS / 64);
           stored += 64)
        store_panel(out, &shop->table, &problem, in_table, stored);
    }
    /* All that needs no sums comes before the wait for the last products. */
    following = place_tile(&problem, min(number + groups, all - 1));
    if (!multiplies)
      continue;
    if (!partials && exists) {
      barrier_of_multipliers();
      write_headings(&shop->table, own_bias, beta, &problem, tile);
      fetch_bias(own_bias, bias, &problem, following);
      barrier_of_multipliers();
    }
    await_products(sums, 0);
    if (!exists)
      return;
    raise_emptied(&shop->emptied[previous]);
    if (partials) {
      store_partials(partials, sums, &problem, tile);
      continue;
    }
    write_sums(&shop->table, sums, bias, alpha);
    barrier_of_multipliers();
    in_table = tile;
    stored = 0;
  }
  await_all_copies();
}

MATRIX_KERNEL gemm_streamed(gemm_problem problem, INPUT(T, a), INPUT(T, b),
                            global PARTIAL *partials, OUTPUT(T, out), INPUT(T, bias), float alpha,
                            float beta) {
  local workshop shop __attribute__((aligned(1024)));
  if (LOCAL_ID < STAGES)
    open_signals(&shop.filled[LOCAL_ID], &shop.emptied[LOCAL_ID]);
  barrier(CLK_LOCAL_MEM_FENCE);
  OPEN(out);
  OPEN(bias);
  if (HAS_ROLES && LOCAL_ID >= MULTIPLIERS)
    work(true, false, &shop, problem, a, a_offset, b, b_offset, partials, out, bias, alpha, beta);
  else
    work(!HAS_ROLES, true, &shop, problem, a, a_offset, b, b_offset, partials, out, bias, alpha,
         beta);
}

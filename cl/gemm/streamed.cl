/*
 * Products on matrix units that run in the background. A group stays on its compute unit and takes
 * tile after tile. Some work-items only fill the ring, on into the next tile, and the others only
 * multiply. Those store each tile while the products of the next are under way. With BULK the
 * ring is filled in whole panels, and `maps` has room for two tensor maps of each group.
 */
#define LOADERS (HAS_ROLES ? GROUP - MULTIPLIERS : GROUP)
#include "gemm/bulk_loader.cl"
#include "gemm/table.cl"

typedef struct workshop {
  uchar ring[STAGES][STAGE_BYTES];
  tensor_map drafts[2]; /* Aligned by following the ring. */
  tile_table table;
  ulong filled[STAGES], emptied[STAGES];
} workshop;

typedef struct ring_place {
  uint stage, lap;
} ring_place;

INLINE ring_place place_after(ring_place at) {
  return at.stage + 1 < STAGES ? (ring_place){at.stage + 1, at.lap} : (ring_place){0, at.lap ^ 1};
}

INLINE void load_in_vectors(local uchar *stage, const factor_reader *from_a,
                            const factor_reader *from_b) {
  held_slice held_a, held_b;
  load_slice(stage, held_a, from_a, A_SLICING);
  load_slice(stage + A_BYTES, held_b, from_b, B_SLICING);
  land_slice(stage, held_a, A_SLICING);
  land_slice(stage + A_BYTES, held_b, B_SLICING);
}

/* A warp opens one signal at a time, so each takes its share. */
INLINE void open_ring(local workshop *shop) {
  NO_UNROLL
  for (int stage = LOCAL_ID / 32; stage < STAGES && LOCAL_ID % 32 == 0; stage += MULTIPLIERS / 32)
    open_signals(&shop->filled[stage], &shop->emptied[stage]);
}

/* The multipliers take one more turn, which only stores. */
INLINE void work(bool fills, bool multiplies, local workshop *shop, gemm_problem problem,
                 INPUT(T, a), INPUT(T, b), global PARTIAL *partials, global T *out,
                 global const T *bias, float alpha, float beta, global tensor_map *maps) {
  if (fills && BULK)
    map_factors(maps, shop->drafts, a + a_offset, b + b_offset, &problem);
  if (multiplies)
    open_ring(shop);
  index_t groups = get_num_groups(0), all = problem.all_tiles, number = GROUP_ID;
  tile_place following = place_tile(&problem, number), in_table = following;
  int stored = TILE_COLUMNS; /* Columns of the table. */
  T own_bias[OWN_HEADINGS];
  barrier_of_roles();
  if (multiplies && !partials) { /* While the first stage is on its way. */
    fetch_bias(own_bias, bias, &problem, following);
    write_headings(&shop->table, own_bias, beta, &problem, following);
  }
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
        index_t depth = tile.depth + step * TILE_DEPTH;
        seek_factors(&from_a, &from_b, &problem, depth, tile.depth_end);
        await_signal(&shop->emptied[at.stage], at.lap ^ 1); /* The first lap need not wait. */
        if (BULK)
          load_in_bulk(shop->ring[at.stage], maps, &problem, tile, depth, &shop->filled[at.stage]);
        else
          load_in_vectors(shop->ring[at.stage], &from_a, &from_b);
        raise_filled(&shop->filled[at.stage]);
      }
      if (multiplies && exists) {
        await_signal(&shop->filled[at.stage], at.lap);
        if (!BULK) /* The matrix units see bulk copies without it. */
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
    bool has_more = number + groups < all;
    if (has_more)
      following = place_tile(&problem, number + groups);
    if (!multiplies)
      continue;
    if (!partials && exists) {
      barrier_of_multipliers();
      if (number != GROUP_ID)
        write_headings(&shop->table, own_bias, beta, &problem, tile);
      if (has_more)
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
                            float beta, global tensor_map *maps) {
  local workshop shop __attribute__((aligned(1024)));
  OPEN(out);
  OPEN(bias);
  maps += 2 * GROUP_ID;
  if (HAS_ROLES && LOCAL_ID >= MULTIPLIERS)
    work(true, false, &shop, problem, a, a_offset, b, b_offset, partials, out, bias, alpha, beta,
         maps);
  else
    work(!HAS_ROLES, true, &shop, problem, a, a_offset, b, b_offset, partials, out, bias, alpha,
         beta, maps);
}

/*
 * Products of f16 or bf16 on matrix units. STAGES stages form a ring in local memory: AHEAD of them
 * are being filled while one is multiplied, and the products of PENDING more may still be under
 * way.
 */
#include "arch/matrix.cl"
#include "common/vectors.cl"
#include "gemm/loader.cl"
#include "gemm/result.cl"

/* The sums leave through the ring's memory, to be stored in whole rows. */
#define PITCH (TILE_COLUMNS + 8)
#define RING_BYTES (STAGES * STAGE_BYTES)
#define SUM_BYTES (TILE_ROWS * PITCH * 4)

MATRIX_KERNEL gemm_pipelined(gemm_problem problem, INPUT(IN, a), INPUT(IN, b), RESULT_PARAMETERS) {
  local uchar ring[RING_BYTES > SUM_BYTES ? RING_BYTES : SUM_BYTES] __attribute__((aligned(1024)));
  tile_place tile = place_tile(problem);
  index_t loaded = tile.depth;
  int filling = 0, multiplying = 0;

#define FILL_NEXT_STAGE()                                                                          \
  if (loaded < tile.depth_end) {                                                                   \
    load_a(ring + filling * STAGE_BYTES, LINES_OF_A(loaded));                                      \
    load_b(ring + filling * STAGE_BYTES + A_BYTES, LINES_OF_B(loaded));                            \
    loaded += TILE_DEPTH;                                                                          \
    filling = filling + 1 < STAGES ? filling + 1 : 0;                                              \
  }                                                                                                \
  commit_copies()

  NO_UNROLL
  for (int i = 0; i < AHEAD; i++) {
    FILL_NEXT_STAGE();
  }
  float sums[SUMS] = {0};
  NO_UNROLL
  for (index_t depth = tile.depth; depth < tile.depth_end; depth += TILE_DEPTH) {
    await_copies(AHEAD - 1);
    publish_stage();
    if (TIER == TIER_WGMMA) /* It runs in the background, so it goes first. */
      multiply_stage(sums, ring + multiplying * STAGE_BYTES);
    if (AHEAD < STAGES) { /* Else the whole depth is in the ring already. */
      FILL_NEXT_STAGE();
    } else {
      commit_copies();
    }
    if (TIER != TIER_WGMMA)
      multiply_stage(sums, ring + multiplying * STAGE_BYTES);
    await_products(sums, PENDING);
    multiplying = multiplying + 1 < STAGES ? multiplying + 1 : 0;
  }
  await_products(sums, 0);
  barrier(CLK_LOCAL_MEM_FENCE);

  local float *table = (local float *)ring;
  UNROLL
  for (int run = 0; run < SUMS / SUM_RUN; run++) {
    uint2 place = run_place(run);
    uint words[SUM_RUN];
    UNROLL
    for (int i = 0; i < SUM_RUN; i++)
      words[i] = as_uint(sums[SUM_RUN * run + i]);
    store_local_words(table + place.x * PITCH + place.y, words, sizeof words);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  enum { PER_ROW = TILE_COLUMNS / OUT_VECTOR };
  int column = (uint)LOCAL_ID % PER_ROW * OUT_VECTOR;
  int rows = min((index_t)problem.a.size - tile.row, (index_t)TILE_ROWS);
  if (tile.column + column >= problem.b.size)
    return;
  result_writer writer = OPEN_COLUMNS(problem, tile.matrix, tile.column + column);
#pragma unroll 4
  for (int row = (uint)LOCAL_ID / PER_ROW; row < rows; row += GROUP / PER_ROW) {
    uint words[OUT_VECTOR];
    float values[OUT_VECTOR];
    load_local_words(words, table + row * PITCH + column, sizeof words);
    UNROLL
    for (int i = 0; i < OUT_VECTOR; i++)
      values[i] = as_float(words[i]);
    write_row(&writer, tile.row + row, values);
  }
}

/*
 * Products in plain OpenCL C. The group is a square of 16 by 16 work-items, each of which sums
 * blocks of 4 by 4, a block every 64 rows and columns. The next slice of each factor waits in
 * registers while this one is multiplied out of local memory.
 */
#define LINE_PART(size, deep) ((deep) ? TILE_DEPTH : (size))
#include "gemm/factor.cl"
#include "gemm/result.cl"

#if SAME_DTYPE(T, f64)
typedef double4 sum4_t;
#else
typedef float4 sum4_t;
#endif

/* A slice is [depth][size]. The padding spreads a transposing store over the banks. */
#define PITCH(size) ((size) + 4)

typedef uint held_slice[MOST_COPIES][WORDS(T, 4)];

INLINE void fetch_slice(held_slice held, const factor_reader *from, slicing cut) {
  FOR_EACH_COPY(copy, cut) {
    UNROLL
    for (int word = 0; word < WORDS(T, 4); word++)
      held[copy][word] = 0;
    if (is_inside(from, cut, copy))
      load_words(held[copy],
                 from->data + (line_offset(from, cut, copy) + part_offset(from, cut, copy)),
                 cut.vector * sizeof(T));
  }
}

INLINE void stash_slice(local sum_t *slice, held_slice held, slicing cut) {
  FOR_EACH_COPY(copy, cut) {
    int line = line_of(cut, copy), element = element_of(cut, copy);
    if (line_step(cut) > slice_lines(cut) && line >= slice_lines(cut))
      continue;
    UNROLL
    for (int i = 0; i < 4; i++)
      if (i < cut.vector)
        slice[cut.deep ? (element + i) * PITCH(cut.size) + line
                       : line * PITCH(cut.size) + element + i] = UNPACK(T, held[copy], i);
  }
}

#define ITEM_ROWS (TILE_ROWS / 16)
#define ITEM_COLUMNS (TILE_COLUMNS / 16)

/* How far a work-item's `i`th row or column lies from its first. */
#define NTH_OWN(i) ((i) / 4 * 64 + (i) % 4)

/* Reads a work-item's `count` values of one depth. */
#define READ_BLOCKS(values, line, count)                                                           \
  UNROLL                                                                                           \
  for (int i = 0; i < (count); i += 4) {                                                           \
    sum4_t block = *(local const sum4_t *)((line) + i * 16);                                       \
    values[i] = block.x, values[i + 1] = block.y, values[i + 2] = block.z,                         \
    values[i + 3] = block.w;                                                                       \
  }

INLINE void multiply_slices(sum_t sums[ITEM_ROWS][ITEM_COLUMNS], local const sum_t *a,
                            local const sum_t *b) {
  UNROLL
  for (int depth = 0; depth < TILE_DEPTH; depth++) {
    sum_t column[ITEM_ROWS], row[ITEM_COLUMNS];
    READ_BLOCKS(column, a + depth * PITCH(TILE_ROWS), ITEM_ROWS)
    READ_BLOCKS(row, b + depth * PITCH(TILE_COLUMNS), ITEM_COLUMNS)
    UNROLL
    for (int i = 0; i < ITEM_ROWS; i++) {
      UNROLL
      for (int j = 0; j < ITEM_COLUMNS; j++)
        sums[i][j] += column[i] * row[j];
    }
  }
}

KERNEL gemm_portable(gemm_problem problem, INPUT(T, a), INPUT(T, b), global PARTIAL *partials,
                     RESULT_PARAMETERS) {
  local sum_t a_slices[2][TILE_DEPTH * PITCH(TILE_ROWS)] __attribute__((aligned(32)));
  local sum_t b_slices[2][TILE_DEPTH * PITCH(TILE_COLUMNS)] __attribute__((aligned(32)));
  tile_place tile = place_tile(&problem, GROUP_ID);
  /* 32 neighbours cover 4 by 8 blocks, so that they read few distinct words of either slice. */
  uint item = LOCAL_ID;
  int row = (item / 64 * 4 + item / 8 % 4) * 4, column = (item / 32 % 2 * 8 + item % 8) * 4;

  sum_t sums[ITEM_ROWS][ITEM_COLUMNS] = {{0}};
  OPEN_FACTORS(from_a, from_b);
  held_slice next_a, next_b;

#define FETCH_SLICES(depth)                                                                        \
  seek_factors(&from_a, &from_b, &problem, depth, tile.depth_end);                                 \
  fetch_slice(next_a, &from_a, A_SLICING);                                                         \
  fetch_slice(next_b, &from_b, B_SLICING)

  FETCH_SLICES(tile.depth);
  int side = 0;
  NO_UNROLL
  for (index_t depth = tile.depth; depth < tile.depth_end; depth += TILE_DEPTH, side ^= 1) {
    stash_slice(a_slices[side], next_a, A_SLICING);
    stash_slice(b_slices[side], next_b, B_SLICING);
    barrier(CLK_LOCAL_MEM_FENCE);
    FETCH_SLICES(depth + TILE_DEPTH);
    multiply_slices(sums, a_slices[side] + row, b_slices[side] + column);
  }

  if (partials) {
    UNROLL
    for (int block = 0; block < ITEM_ROWS * ITEM_COLUMNS; block += 4) {
      int i = block / ITEM_COLUMNS, j = block % ITEM_COLUMNS;
      if (tile.row + row + NTH_OWN(i) < (index_t)problem.rows)
        STORE(PARTIAL, partial_at(partials, &problem, tile, row + NTH_OWN(i), column) + NTH_OWN(j),
              &sums[i][j], 4);
    }
    return;
  }
  index_t offsets[ITEM_ROWS];
  UNROLL
  for (int i = 0; i < ITEM_ROWS; i++)
    offsets[i] = offset_on(&problem.out.rows, tile.row + row + NTH_OWN(i));
  UNROLL
  for (int j = 0; j < ITEM_COLUMNS; j += OUT_VECTOR) {
    index_t out_column = tile.column + column + NTH_OWN(j);
    if (out_column >= problem.columns)
      continue;
    result_writer writer = OPEN_COLUMNS(tile.batch, out_column);
    UNROLL
    for (int i = 0; i < ITEM_ROWS; i++) {
      index_t out_row = tile.row + row + NTH_OWN(i);
      if (out_row < problem.rows)
        write_row(&writer, out_row, offsets[i], &sums[i][j]);
    }
  }
}

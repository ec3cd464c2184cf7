/*
 * Products in plain OpenCL C. The group is a square of 16 by 16 work-items, each of which sums
 * blocks of 4 by 4, a block every 64 rows and columns. The next slice of each factor waits in
 * registers while this one is multiplied out of local memory.
 */
#include "gemm/result.cl"
#include "gemm/tile.cl"

#if SAME_DTYPE(IN, f64)
typedef double4 sum4_t;
#else
typedef float4 sum4_t;
#endif

/* A slice is [depth][size]. The padding spreads a transposing store over the banks. */
#define PITCH(size) ((size) + 4)

/* Defines name_fetch and name_stash, for a factor's slices of `size` by TILE_DEPTH. */
#define DEFINE_LOADER(name, size, deep, vector)                                                    \
  enum {                                                                                           \
    name##_per_line = (deep ? TILE_DEPTH : size) / vector,                                         \
    name##_vectors = (size * TILE_DEPTH / vector + GROUP - 1) / GROUP                              \
  };                                                                                               \
  typedef uint name##_slice[name##_vectors][WORDS(IN, vector)];                                    \
  INLINE void name##_fetch(name##_slice held, factor_lines from) {                                 \
    UNROLL                                                                                         \
    for (int i = 0; i < name##_vectors; i++) {                                                     \
      uint place = i * GROUP + LOCAL_ID;                                                           \
      int line = place / name##_per_line, element = place % name##_per_line * vector;              \
      UNROLL                                                                                       \
      for (int word = 0; word < WORDS(IN, vector); word++)                                         \
        held[i][word] = 0;                                                                         \
      if (line < from.lines && element < from.elements)                                            \
        load_words(held[i],                                                                        \
                   from.corner + (line * from.line_stride + element * from.element_stride),        \
                   vector * sizeof(IN));                                                           \
    }                                                                                              \
  }                                                                                                \
  INLINE void name##_stash(local sum_t *slice, name##_slice held) {                                \
    UNROLL                                                                                         \
    for (int i = 0; i < name##_vectors; i++) {                                                     \
      uint place = i * GROUP + LOCAL_ID;                                                           \
      int line = place / name##_per_line, element = place % name##_per_line * vector;              \
      UNROLL                                                                                       \
      for (int j = 0; j < vector; j++)                                                             \
        if (size * TILE_DEPTH / vector >= GROUP || place < size * TILE_DEPTH / vector)             \
          slice[deep ? (element + j) * PITCH(size) + line : line * PITCH(size) + element + j] =    \
              UNPACK(IN, held[i], j);                                                              \
    }                                                                                              \
  }

DEFINE_LOADER(a, TILE_ROWS, A_DEEP, A_VECTOR)
DEFINE_LOADER(b, TILE_COLUMNS, B_DEEP, B_VECTOR)

#define ITEM_ROWS (TILE_ROWS / 16)
#define ITEM_COLUMNS (TILE_COLUMNS / 16)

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

KERNEL gemm_portable(gemm_problem problem, INPUT(IN, a), INPUT(IN, b), RESULT_PARAMETERS) {
  local sum_t a_slices[2][TILE_DEPTH * PITCH(TILE_ROWS)] __attribute__((aligned(32)));
  local sum_t b_slices[2][TILE_DEPTH * PITCH(TILE_COLUMNS)] __attribute__((aligned(32)));
  tile_place tile = place_tile(problem);
  /* 32 neighbours cover 4 by 8 blocks, so that they read few distinct words of either slice. */
  uint item = LOCAL_ID;
  int row = (item / 64 * 4 + item / 8 % 4) * 4, column = (item / 32 % 2 * 8 + item % 8) * 4;

  sum_t sums[ITEM_ROWS][ITEM_COLUMNS] = {{0}};
  a_slice next_a;
  b_slice next_b;
  a_fetch(next_a, LINES_OF_A(tile.depth));
  b_fetch(next_b, LINES_OF_B(tile.depth));
  int side = 0;
  NO_UNROLL
  for (index_t depth = tile.depth; depth < tile.depth_end; depth += TILE_DEPTH, side ^= 1) {
    a_stash(a_slices[side], next_a);
    b_stash(b_slices[side], next_b);
    barrier(CLK_LOCAL_MEM_FENCE);
    a_fetch(next_a, LINES_OF_A(depth + TILE_DEPTH));
    b_fetch(next_b, LINES_OF_B(depth + TILE_DEPTH));
    multiply_slices(sums, a_slices[side] + row, b_slices[side] + column);
  }

  UNROLL
  for (int j = 0; j < ITEM_COLUMNS; j += OUT_VECTOR) {
    index_t out_column = tile.column + column + j / 4 * 64 + j % 4;
    if (out_column >= problem.b.size)
      continue;
    result_writer writer = OPEN_COLUMNS(problem, tile.matrix, out_column);
    UNROLL
    for (int i = 0; i < ITEM_ROWS; i++) {
      index_t out_row = tile.row + row + i / 4 * 64 + i % 4;
      if (out_row < problem.a.size)
        write_row(&writer, out_row, &sums[i][j]);
    }
  }
}

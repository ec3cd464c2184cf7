/*
 * tile/product.cl in plain OpenCL C. Two stages take turns, and the next slice of each factor waits
 * in registers while this one is multiplied.
 */
#include "tile/loader_portable.cl"

typedef struct portable_stages {
  entry a[2][STAGE_LINES * PITCH(TILE_ROWS)], b[2][STAGE_LINES * PITCH(TILE_COLUMNS)];
} portable_stages;

#define ALL_STAGES_BYTES sizeof(portable_stages)
#define STAGE_ALIGNMENT 32

/* Reads `count` entries of a line of a slice: a work-item's 4 in each 64. */
INLINE void read_blocks(entry *values, local const entry4 *line, int count) {
  UNROLL
  for (int i = 0; i < LARGER(TILE_ROWS, TILE_COLUMNS) / 16; i += 4) {
    if (i >= count)
      continue;
#if FOR_MESA && !PAIRS && !SAME_DTYPE(T, f64) /* Through LLVM it reads only an element at once. */
    entry4 block = as_float4(*(local const ulong2 *)(line + i * 4));
#else
    entry4 block = line[i * 4];
#endif
    values[i] = block.x, values[i + 1] = block.y, values[i + 2] = block.z, values[i + 3] = block.w;
  }
}

/* Under Mesa a read may reach only 2 KiB past its address, so each half of a slice has its own. */
INLINE local const entry4 *line_in(local const entry *slice, int size, int line) {
  int half_way = FOR_MESA && line >= STAGE_LINES / 2 ? STAGE_LINES / 2 : 0;
  return (local const entry4 *)aligned_to(16, slice + half_way * PITCH(size)) +
         (line - half_way) * PITCH(size) / 4;
}

/* `a` and `b` point to the work-item's first row and column. */
INLINE void multiply_own(accumulator *accumulators, local const entry *a, local const entry *b,
                         int columns) {
  UNROLL
  for (int line = 0; line < STAGE_LINES; line++) {
    entry of_a[OWN_ROWS], of_b[TILE_COLUMNS / 16];
    read_blocks(of_a, line_in(a, TILE_ROWS, line), OWN_ROWS);
    read_blocks(of_b, line_in(b, columns, line), columns / 16);
    UNROLL
    for (int row = 0; row < OWN_ROWS; row++) {
      UNROLL
      for (int j = 0; j < TILE_COLUMNS / 16; j++) {
        accumulator *sum = accumulators + (j / 4 * OWN_ROWS + row) * 4 + j % 4;
        if (j < columns / 16)
#if PAIRS
          *sum = add_pair_product(*sum, of_a[row], of_b[j]);
#else
          *sum += of_a[row] * of_b[j];
#endif
      }
    }
  }
}

INLINE void multiply_slices(accumulator *accumulators, local const entry *a, local const entry *b,
                            int columns) {
  multiply_own(accumulators, a + place_of(columns, 0).x, b + place_of(columns, 0).y, columns);
}

#if FOR_MESA
#include "tile/cursor.cl"

INLINE void multiply_factors(accumulator *accumulators, local uchar *stages, factor a, factor b,
                             index_t first, index_t end) {
  if (first >= end)
    return;
  enum {
    A_ENTRIES = STAGE_LINES * PITCH(TILE_ROWS),
    B_ENTRIES = STAGE_LINES * PITCH(TILE_COLUMNS)
  };
  local entry *of_a = ((local portable_stages *)stages)->a[0];
  local entry *of_b = ((local portable_stages *)stages)->b[0];
  index_t all = end - first, shortest = (all - 1) % TILE_DEPTH + 1;
  cursor in_a, in_b;
  open_cursor(&in_a, of_a, a, first, end, shortest);
#if WEIGHT_BITS /* Their slices are all whole. */
  HELD_B held_b;
  FETCH_B(0, held_b, 0, b, first, end);
#else
  open_cursor(&in_b, of_b, b, first, end, shortest);
#endif
  local entry *own_a = aligned_to(16, of_a + place_of(b.cut.size, 0).x);
  local entry *own_b = aligned_to(16, of_b + place_of(b.cut.size, 0).y);
  int side = 0;
  FOR_STEPS (index_t, depth, 0, all, TILE_DEPTH) {
    /* The last turn fetches the first slice again. */
    index_t ahead = shortest + depth < all ? shortest + depth : 0;
    land_fetched(&in_a, a.cut, A_ENTRIES, side);
#if WEIGHT_BITS
    LAND_B(of_b + side * B_ENTRIES, held_b, b.cut);
    barrier(CLK_LOCAL_MEM_FENCE);
    FETCH_B(0, held_b, 0, b, first + ahead, end);
#else
    land_fetched(&in_b, b.cut, B_ENTRIES, side);
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch_ahead(&in_b, b, ahead);
#endif
    fetch_ahead(&in_a, a, ahead);
    pin_loads();
    multiply_own(accumulators, own_a + side * A_ENTRIES, own_b + side * B_ENTRIES, b.cut.size);
    side ^= 1;
  }
}

#else

/* A barrier keeps the loads before it early. Other drivers may wait for them there, and wider
 * elements are faster without. */
#define FETCHES_FIRST (SINKS_LOADS && sizeof(T) < 4)

INLINE void multiply_factors(accumulator *accumulators, local uchar *stages, factor a, factor b,
                             index_t first, index_t end) {
  reader from_a, from_b;
  open_reader(&from_a, a);
  open_reader(&from_b, b);
  held_slice held_a;
  HELD_B held_b;

#define FETCH_SLICES(depth)                                                                        \
  seek_reader(&from_a, a, depth, end);                                                             \
  seek_reader(&from_b, b, depth, end);                                                             \
  fetch_slice(0, held_a, &from_a, a.cut);                                                          \
  FETCH_B(0, held_b, &from_b, b, depth, end)

  FETCH_SLICES(first);
  int side = 0;
  FOR_STEPS (index_t, depth, first, end, TILE_DEPTH) {
    local entry *of_a = ((local portable_stages *)stages)->a[side];
    local entry *of_b = ((local portable_stages *)stages)->b[side];
    land_slice(of_a, held_a, a.cut);
    LAND_B(of_b, held_b, b.cut);
    if (!FETCHES_FIRST)
      barrier(CLK_LOCAL_MEM_FENCE);
    FETCH_SLICES(depth + TILE_DEPTH);
    if (FETCHES_FIRST)
      barrier(CLK_LOCAL_MEM_FENCE);
    multiply_slices(accumulators, of_a, of_b, b.cut.size);
    side ^= 1;
  }
}

#endif

#ifdef HELD_COLUMNS
INLINE void multiply_accumulators(accumulator *accumulators, local uchar *stages,
                                  const accumulator *a, factor b, index_t first, index_t end) {
  reader from_b;
  open_reader(&from_b, b);
  held_slice held_b;
  /* Mesa would unroll up to a bound that it can see. */
  int depths = min(end, first + HELD_COLUMNS) - first, side = 0;
  seek_reader(&from_b, b, first, first + depths);
  fetch_slice(0, held_b, &from_b, b.cut);
  FOR_STEPS (int, depth, 0, depths, TILE_DEPTH) {
    local entry *of_a = ((local portable_stages *)stages)->a[side];
    local entry *of_b = ((local portable_stages *)stages)->b[side];
    UNROLL
    for (int block = 0; block < ACCUMULATORS(HELD_COLUMNS); block += 4 * OWN_ROWS) {
      uint line = place_of(HELD_COLUMNS, block).y - depth;
      if (line >= TILE_DEPTH)
        continue;
      UNROLL
      for (int i = 0; i < 4 * OWN_ROWS; i += 16) {
        UNROLL
        for (int j = 0; j < 4; j++) {
          const accumulator *own = a + block + i + j;
          *(local entry4 *)(of_a + (line + j) * PITCH(TILE_ROWS) + row_of(own_row(i))) =
              (entry4)(own[0], own[4], own[8], own[12]);
        }
      }
    }
    land_slice(of_b, held_b, b.cut);
    barrier(CLK_LOCAL_MEM_FENCE);
    seek_reader(&from_b, b, first + depth + TILE_DEPTH, first + depths);
    fetch_slice(0, held_b, &from_b, b.cut);
    pin_loads();
    multiply_slices(accumulators, of_a, of_b, b.cut.size);
    side ^= 1;
  }
}
#endif

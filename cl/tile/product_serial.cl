/*
 * tile/product.cl for a CPU's one work-item. A slice of a is widened to vectors of 16 rows, each of
 * which multiplies single elements of b. Each factor's lines are adjacent elements, evenly spaced.
 */
typedef struct serial_stage {
  float a[TILE_DEPTH][TILE_ROWS], b[TILE_DEPTH * TILE_COLUMNS];
} serial_stage;

#define ALL_STAGES_BYTES sizeof(serial_stage)
#define STAGE_ALIGNMENT 64

/* Puts a factor's element (i, depth) at to[i * across + depth * along]. */
INLINE void widen_slice(local float *to, int across, int along, factor from, index_t first,
                        int depths) {
  int size = clamp(from.end - from.first, (index_t)0, (index_t)from.cut.size);
  index_t down = from.layout->rows.stride, deeper = from.layout->columns.stride;
  global const T *data = from.data + from.first * down + first * deeper;
  int lines = from.cut.k_major ? size : depths, length = from.cut.k_major ? depths : size;
  NO_UNROLL
  for (int line = 0; line < lines; line++) {
    global const T *source = data + line * (from.cut.k_major ? down : deeper);
    VECTORISE
    for (int i = 0; i < length; i++)
      to[from.cut.k_major ? line * across + i * along : i * across + line * along] =
          READ(T, source + i);
  }
  NO_UNROLL
  for (int i = size; i < from.cut.size; i++)
    for (int depth = 0; depth < depths; depth++)
      to[i * across + depth * along] = 0;
}

/* Adds the product of the stage's slice of a, and the slice of b from `first` on. */
INLINE void multiply_stage(float *accumulators, local serial_stage *stage, factor b, index_t first,
                           int depths) {
  enum { BLOCK = 4 };
  int across = b.cut.k_major ? TILE_DEPTH : 1, along = b.cut.k_major ? 1 : TILE_COLUMNS;
  widen_slice(stage->b, across, along, b, first, depths);
  NO_UNROLL
  for (int column = 0; column < b.cut.size; column += BLOCK)
    for (int row = 0; row < TILE_ROWS; row += 16) {
      float16 block[BLOCK];
      UNROLL
      for (int i = 0; i < BLOCK; i++)
        block[i] = vload16(0, accumulators + (column + i) * TILE_ROWS + row);
      NO_UNROLL
      for (int depth = 0; depth < depths; depth++) {
        float16 of_a = *(local const float16 *)&stage->a[depth][row];
        UNROLL
        for (int i = 0; i < BLOCK; i++)
          block[i] += of_a * stage->b[(column + i) * across + depth * along];
      }
      UNROLL
      for (int i = 0; i < BLOCK; i++)
        vstore16(block[i], 0, accumulators + (column + i) * TILE_ROWS + row);
    }
}

INLINE void multiply_factors(float *accumulators, local uchar *stages, factor a, factor b,
                             index_t first, index_t end) {
  local serial_stage *stage = (local serial_stage *)stages;
  NO_UNROLL
  for (index_t depth = first; depth < end; depth += TILE_DEPTH) {
    int depths = min(end - depth, (index_t)TILE_DEPTH);
    widen_slice(stage->a[0], 1, TILE_ROWS, a, depth, depths);
    multiply_stage(accumulators, stage, b, depth, depths);
  }
}

#ifdef HELD_COLUMNS
INLINE void multiply_accumulators(float *accumulators, local uchar *stages, const float *a,
                                  factor b, index_t first, index_t end) {
  local serial_stage *stage = (local serial_stage *)stages;
  int all = min(end - first, (index_t)HELD_COLUMNS);
  NO_UNROLL
  for (int depth = 0; depth < all; depth += TILE_DEPTH) {
    local float *of_a = stage->a[0];
    NO_UNROLL
    for (int i = 0; i < TILE_DEPTH * TILE_ROWS; i++)
      of_a[i] = a[depth * TILE_ROWS + i];
    multiply_stage(accumulators, stage, b, first + depth, min(all - depth, TILE_DEPTH));
  }
}
#endif

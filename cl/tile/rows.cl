/*
 * Working along the rows of tiles, with BY_ROWS. A work-item has parts of OWN_ROWS rows, the same
 * in every tile of a kernel, and ROW_SHARERS work-items share each. So a row's maximum or sum is
 * first taken over a work-item's accumulators, by own_row, and then passed to reduce_rows.
 */
#include "arch/team.cl"
#include "tile/accumulators.cl"

#define SHUFFLES_ROWS (TIER == TIER_MMA || TIER == TIER_WGMMA)

typedef struct row_scratch {
  float parts[SHUFFLES_ROWS ? 1 : ROW_SHARERS][SHUFFLES_ROWS ? 1 : TILE_ROWS + 4];
} row_scratch;

typedef enum row_reduction { ROW_MAX, ROW_SUM } row_reduction;

INLINE float combine_in_row(row_reduction how, float a, float b) {
  return how == ROW_SUM ? a + b : FOR_CPU ? (b > a ? b : a) : fmax(a, b);
}

/* All consumers call it, and all that share a row get the same bits. It may begin with a barrier.
 */
INLINE void reduce_rows(float *values, row_reduction how, local row_scratch *scratch) {
#if SHUFFLES_ROWS
  FOR_EACH_OWN_ROW(row) {
    UNROLL
    for (int distance = 1; distance < ROW_SHARERS; distance *= 2)
      values[row] =
          combine_in_row(how, values[row], as_float(exchange_word(as_uint(values[row]), distance)));
  }
#elif ROW_SHARERS > 1
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_OWN_ROW(row) {
    scratch->parts[ROW_SHARER][row_of(row)] = values[row];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int sharer = 0; sharer < ROW_SHARERS; sharer++)
    FOR_EACH_OWN_ROW(row) {
      float part = scratch->parts[sharer][row_of(row)];
      values[row] = sharer ? combine_in_row(how, values[row], part) : part;
    }
#endif
}

/*
 * Stores a tile of RESULT_COLUMNS columns, each row times its factor, as far as a matrix has `rows`
 * and `columns`. The latter, and its pitch, are multiples of 8.
 */
INLINE void store_rows(global T *to, index_t pitch, int rows, int columns,
                       const accumulator *accumulators, const float *factors) {
#if SHUFFLES_ROWS
  /* Neighbours trade their halves of two blocks, so that four of them store a whole sector. */
  bool is_odd = ROW_SHARER % 2;
  FOR_EACH_OWN_ROW(row) {
    global T *line = to + row_of(row) * pitch + is_odd * 8 + ROW_SHARER / 2 * 4;
    UNROLL
    for (int column = 0; column < RESULT_COLUMNS; column += 16) {
      const float *own = accumulators + column / 2 + row * ROW_STEP;
      float values[] = {own[0] * factors[row], own[1] * factors[row], own[4] * factors[row],
                        own[5] * factors[row]};
      uint early = PACK(T, values, 4, 0), late = PACK(T, values, 4, 1);
      uint other = exchange_word(is_odd ? early : late, 1);
      if (row_of(row) < rows && column + is_odd * 8 < columns)
        *(global uint2 *)(line + column) = is_odd ? (uint2)(other, late) : (uint2)(early, other);
    }
  }
#else
  FOR_EACH_RUN(i, RESULT_COLUMNS) {
    int2 place = as_int2(place_of(RESULT_COLUMNS, i));
    float values[ACCUMULATOR_RUN];
    UNROLL
    for (int j = 0; j < ACCUMULATOR_RUN; j++)
      values[j] = accumulators[i + j] * factors[own_row(i)];
    global T *run = to + place.x * pitch + place.y;
    if (place.x < rows && place.y < columns)
      STORE(T, run, values, ACCUMULATOR_RUN);
  }
#endif
}

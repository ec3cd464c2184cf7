/*
 * Accumulators as the left factor of another product on matrix units, with BY_ROWS. They are
 * rounded to T, and held in registers where the instructions allow it. Elsewhere they go to
 * `scratch`, HELD_BYTES of local memory, between two barriers. Such a tile has HELD_COLUMNS.
 */
#include "tile/accumulators.cl"

#define HELD_BYTES (HAS_REGISTER_OPERANDS ? 0 : TILE_ROWS * HELD_COLUMNS * 2)

typedef uint held_tile[ACCUMULATORS(HELD_COLUMNS) / 2];

INLINE void hold_tile(held_tile held, local uchar *scratch, const float *accumulators) {
#if HAS_REGISTER_OPERANDS
  FOR_EACH_RUN(i, HELD_COLUMNS) {
    held[i / 2] = PACK(T, accumulators + i, 2, 0);
  }
#else
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_RUN(i, HELD_COLUMNS) {
    uint2 place = place_of(HELD_COLUMNS, i);
    uint words[WORDS(T, ACCUMULATOR_RUN)];
    UNROLL
    for (int word = 0; word < WORDS(T, ACCUMULATOR_RUN); word++)
      words[word] = PACK(T, accumulators + i, ACCUMULATOR_RUN, word);
    store_local_words(scratch + byte_in_panels(TILE_ROWS, place.x, place.y), words,
                      ACCUMULATOR_RUN * sizeof(T));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

/* Starts to add its product with b. See await_products. */
INLINE void multiply_held(float *accumulators, int columns, held_tile held,
                          local const uchar *scratch, operand b) {
#if HAS_REGISTER_OPERANDS
  multiply_registers(accumulators, columns, held, b, HELD_COLUMNS);
#else
  multiply_operands(accumulators, columns, (operand){scratch, TILE_ROWS, true}, b, HELD_COLUMNS,
                    true);
#endif
}

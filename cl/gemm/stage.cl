/*
 * A stage: a slice of each factor, 64 deep, in local memory as matrix instructions want it. A slice
 * is made of panels whose lines hold 64 elements, 128 bytes. The 16-byte chunks of a line are
 * permuted by its number, so that a column of chunks lies in all the banks.
 */
#include "common/dtypes.cl"

#define TILE_DEPTH 64
#define PANEL_BYTES (64 * 128)
#define A_BYTES (TILE_ROWS * 128)
#define STAGE_BYTES (A_BYTES + TILE_COLUMNS * 128)

/* Lines run along the depth if the factor is deep, else across it. */
INLINE uint byte_in_slice(uint line, uint element) {
  return element / 64 * PANEL_BYTES + line * 128 + (element % 64 * 2 ^ line % 8 * 16);
}

INLINE uint byte_of_element(bool deep, uint across, uint depth) {
  return deep ? byte_in_slice(across, depth) : byte_in_slice(depth, across);
}

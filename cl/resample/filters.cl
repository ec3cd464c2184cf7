/* The nearest, linear and cubic filters, of 1, 2 and 4 TAPS. Coordinates are of the type REAL. */
#include "resample/sweep.cl"

#define FOR_FILTER(tap)                                                                            \
  UNROLL                                                                                           \
  for (int tap = 0; tap < TAPS; tap++)

/* What a filter reads along one axis. A tap that is not `inside` counts as 0. */
typedef struct taps {
  index_t index[TAPS];
  bool inside[TAPS];
  REAL weight[TAPS];
} taps;

/* How far a tap lies from the position's floor. */
INLINE int tap_shift(int tap) {
  return TAPS == 4 ? tap - 1 : tap;
}

/* Keys' cubic convolution, with PyTorch's parameter. */
#define KEYS (-0.75F)

/* A tap's weight, for a position that is `fraction` past its floor. */
INLINE REAL tap_weight(int tap, REAL fraction) {
  int shift = tap_shift(tap);
  if (TAPS < 4)
    return TAPS == 1 ? 1 : shift == 0 ? 1 - fraction : fraction;
  REAL distance = shift > 0 ? shift - fraction : fraction - shift;
  if (shift == 0 || shift == 1)
    return ((KEYS + 2) * distance - (KEYS + 3)) * distance * distance + 1;
  return ((KEYS * distance - 5 * KEYS) * distance + 8 * KEYS) * distance - 4 * KEYS;
}

/* The derivative of that weight by the position. */
INLINE REAL tap_slope(int tap, REAL fraction) {
  int shift = tap_shift(tap), sign = shift > 0 ? -1 : 1;
  if (TAPS < 4)
    return TAPS == 1 ? 0 : -sign;
  REAL distance = sign * (fraction - shift);
  if (shift == 0 || shift == 1)
    return sign * (3 * (KEYS + 2) * distance - 2 * (KEYS + 3)) * distance;
  return sign * ((3 * KEYS * distance - 10 * KEYS) * distance + 8 * KEYS);
}

/* Filters each plane. A single tap is copied, so that T may stand for the bits of any dtype. */
INLINE void filter_planes(VALUE(T) * sums, global const T *from, image_layout layout, share mine,
                          const taps *rows, const taps *columns) {
  FOR_PLANES (plane)
    sums[plane] = 0;
  FOR_FILTER (row)
    FOR_FILTER (column) {
      VALUE(T) values[PLANES] = {0};
      if (rows->inside[row] && columns->inside[column])
        read_planes(values, from, layout, mine, rows->index[row], columns->index[column]);
      FOR_PLANES (plane)
        if (TAPS == 1)
          sums[plane] = values[plane];
        else
          sums[plane] += rows->weight[row] * columns->weight[column] * values[plane];
    }
}

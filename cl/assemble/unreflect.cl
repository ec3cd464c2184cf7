/* The gradient of a reflected border: each element gathers the up to 3 x 3 places that show it. */
#include "common/dtypes.cl"
#include "common/walk.cl"

/* Where a line of `size` elements that begins at `begin` shows element `at`; else -1. */
INLINE index_t image_of(index_t at, int image, index_t size, index_t begin, index_t padded) {
  bool exists = image == 0 || at != (image == 1 ? 0 : size - 1);
  index_t place = begin + (image == 0 ? at : image == 1 ? -at : 2 * (size - 1) - at);
  return exists && place >= 0 && place < padded ? place : -1;
}

#define ROW(at, image) image_of(at, image, height.value, top, padded_height)
#define COLUMN(at, image) image_of(at, image, width.value, left, padded_width)

/* The gradient is contiguous. */
KERNEL assemble_unreflect(OUTPUT(T, out), WALK(OUT_RANK) out_walk, long total, INPUT(T, gradient),
                          divisor height, divisor width, long top, long left, long padded_height,
                          long padded_width) {
  OPEN(out);
  OPEN(gradient);
  index_t first = GROUP_ID * STEPS * GROUP + LOCAL_ID, pitch = padded_width;
  index_t plane[STEPS], y[STEPS], x[STEPS];
  T direct[STEPS]; /* Most elements have no other image, so these loads go first. */
  UNROLL
  for (int step = 0; step < STEPS; step++) {
    plane[step] = min(first + step * GROUP, (index_t)total - 1);
    x[step] = take_digit(&plane[step], width);
    y[step] = take_digit(&plane[step], height);
    plane[step] *= (index_t)padded_height * pitch;
    index_t row = ROW(y[step], 0), column = COLUMN(x[step], 0);
    direct[step] = (row | column) >= 0 ? gradient[plane[step] + row * pitch + column] : 0;
  }
  UNROLL
  for (int step = 0; step < STEPS; step++) {
    VALUE(T) sum = WIDEN(T, direct[step]);
    if (y[step] <= (index_t)top || x[step] <= (index_t)left ||
        y[step] >= (index_t)(2 * height.value - 1 + top - padded_height) ||
        x[step] >= (index_t)(2 * width.value - 1 + left - padded_width)) {
      UNROLL
      for (int image = 1; image < 9; image++) {
        index_t row = ROW(y[step], image / 3), column = COLUMN(x[step], image % 3);
        if ((row | column) >= 0)
          sum += READ(T, gradient + plane[step] + row * pitch + column);
      }
    }
    if (first + step * GROUP < (index_t)total)
      WRITE(T, out + OFFSET_OF(out_walk, first + step * GROUP), sum);
  }
}

/* The gradient of a reflected border: each element gathers the up to 3 x 3 places that show it. */
#include "common/dtypes.cl"
#include "common/walk.cl"

/* Where a line of `size` elements that begins at `begin` shows element `at`; else -1. */
INLINE index_t image_of(index_t at, int image, index_t size, index_t begin, index_t padded) {
  bool exists = image == 0 || at != (image == 1 ? 0 : size - 1);
  index_t place = begin + (image == 0 ? at : image == 1 ? -at : 2 * (size - 1) - at);
  return exists && place >= 0 && place < padded ? place : -1;
}

/* Whether `at` is near enough to an end to have a mirror image. */
INLINE bool may_be_mirrored(index_t at, index_t size, index_t begin, index_t padded) {
  return at <= begin || at >= 2 * size - 1 + begin - padded;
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
    int rows = may_be_mirrored(y[step], height.value, top, padded_height) ? 3 : 1;
    if (rows > 1 || may_be_mirrored(x[step], width.value, left, padded_width)) {
      NO_UNROLL
      for (int down = 0; down < rows; down++) {
        index_t row = ROW(y[step], down);
        UNROLL
        for (int across = 0; across < 3; across++) {
          index_t column = COLUMN(x[step], across);
          if ((row | column) >= 0 && down + across > 0)
            sum += READ(T, gradient + plane[step] + row * pitch + column);
        }
      }
    }
    if (first + step * GROUP < (index_t)total)
      WRITE(T, out + OFFSET_OF(out_walk, first + step * GROUP), sum);
  }
}

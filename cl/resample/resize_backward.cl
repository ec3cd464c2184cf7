/*
 * The transpose of resize, for the nearest and linear filters: each source pixel gathers from the
 * resized pixels that read it. A zoom is the inverse of a scale.
 */
#include "resample/scaling.cl"

typedef struct scaled_axis {
  REAL scale, zoom, centre;
  index_t size, resized;
} scaled_axis;

/* The first resized pixel whose first tap is at least `pixel`, or their number. */
INLINE index_t first_reader(scaled_axis along, index_t pixel) {
  REAL estimate = ceil(fma(along.zoom, pixel + along.centre, -along.centre));
  index_t reader = min((index_t)fmin(fmax(estimate, (REAL)0), (REAL)along.resized), along.resized);
  if (TAPS == 1) /* PyTorch on CUDA takes the estimate. */
    return reader;
  if (pixel >= along.size)
    return along.resized;
  while (reader > 0 &&
         (index_t)source_position(reader - 1, along.scale, along.centre, along.size) >= pixel)
    reader--;
  while (reader < along.resized &&
         (index_t)source_position(reader, along.scale, along.centre, along.size) < pixel)
    reader++;
  return reader;
}

INLINE VALUE(T) weight_in(scaled_axis along, index_t reader, index_t pixel) {
  if (TAPS == 1)
    return 1;
  taps read = scaled_taps(reader, along.scale, along.centre, along.size);
  REAL weight = 0;
  FOR_FILTER (tap)
    weight += read.index[tap] == pixel ? read.weight[tap] : 0;
  return weight;
}

KERNEL resample_resize_backward(image_sweep sweep, IMAGE_OUTPUT(T, out), IMAGE_INPUT(T, in),
                                REAL centre, REAL row_scale, REAL column_scale, REAL row_zoom,
                                REAL column_zoom) {
  share mine;
  if (!find_share(sweep, &mine))
    return;
  scaled_axis rows = {row_scale, row_zoom, centre, out_layout.height, in_layout.height};
  scaled_axis columns = {column_scale, column_zoom, centre, out_layout.width, in_layout.width};
  index_t top = first_reader(rows, mine.y + 1 - TAPS), bottom = first_reader(rows, mine.y + 1);
  index_t left = first_reader(columns, mine.x + 1 - TAPS);
  index_t right = first_reader(columns, mine.x + 1);

  VALUE(T) sums[PLANES] = {0}, values[PLANES];
  for (index_t y = top; y < bottom; y++) {
    VALUE(T) row_weight = weight_in(rows, y, mine.y);
    for (index_t x = left; x < right; x++) {
      read_planes(values, in + in_offset, in_layout, mine, y, x);
      VALUE(T) weight = row_weight * weight_in(columns, x, mine.x);
      FOR_PLANES (plane)
        sums[plane] += weight * values[plane];
    }
  }
  write_planes(out + out_offset, out_layout, mine, sums);
}

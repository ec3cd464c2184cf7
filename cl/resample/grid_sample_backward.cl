/*
 * The gradients of grid_sample. A work-item takes all channels of a pixel, which may have read any
 * other. With SCATTERS, `terms` is the image's gradient, which starts at zero, and it adds to that
 * atomically. With LISTS, `terms` has a row for each tap and a column for each pixel, and the two
 * channels of `targets` say in which row and column of the image each term belongs.
 */
#include "arch/atomic.cl"
#include "resample/grid.cl"

KERNEL resample_grid_sample_backward(image_sweep sweep, IMAGE_OUTPUT(T, grad_grid),
                                     IMAGE_INPUT(T, in), IMAGE_INPUT(T, grid), REAL centre,
                                     int padding, IMAGE_INPUT(T, grad_out),
                                     IMAGE_OUTPUT(REAL, terms), IMAGE_OUTPUT(long, targets),
                                     long channels) {
  share mine;
  if (!find_share(sweep, &mine))
    return;
  OPEN(grad_grid), OPEN(in), OPEN(grid), OPEN(grad_out), OPEN(terms), OPEN(targets);
  REAL x = READ(T, grid + own_offset(grid_layout, mine, 0));
  REAL y = READ(T, grid + own_offset(grid_layout, mine, 1));
  REAL row_slopes[TAPS], column_slopes[TAPS];
  taps rows = grid_taps(y, in_layout.height, centre, padding, true, row_slopes);
  taps columns = grid_taps(x, in_layout.width, centre, padding, true, column_slopes);
  index_t pixel = mine.y * (index_t)grad_out_layout.width + mine.x;

#if LISTS
  /* A tap outside the image adds 0 to the first pixel. */
  FOR_FILTER (row)
    FOR_FILTER (column) {
      bool inside = rows.inside[row] && columns.inside[column];
      global long *target = targets + pixel_offset(targets_layout, row * TAPS + column, pixel);
      target[channel_offset(targets_layout, mine.image, 0)] = inside ? rows.index[row] : 0;
      target[channel_offset(targets_layout, mine.image, 1)] = inside ? columns.index[column] : 0;
    }
#endif

  REAL by_x = 0, by_y = 0;
  for (index_t channel = 0; channel < (index_t)channels; channel++) {
    REAL gradient = READ(T, grad_out + own_offset(grad_out_layout, mine, channel));
    global const T *plane = in + channel_offset(in_layout, mine.image, channel);
    FOR_FILTER (row)
      FOR_FILTER (column) {
        index_t down = rows.index[row], across = columns.index[column];
        bool inside = rows.inside[row] && columns.inside[column];
        REAL value = inside ? READ(T, plane + pixel_offset(in_layout, down, across)) : 0;
        REAL term = TAPS > 1 && inside ? value * gradient : 0;
        by_x += term * rows.weight[row] * column_slopes[column];
        by_y += term * row_slopes[row] * columns.weight[column];
        global REAL *own_terms = terms + channel_offset(terms_layout, mine.image, channel);
        REAL part = inside ? gradient * rows.weight[row] * columns.weight[column] : 0;
#if SCATTERS
        if (inside)
          ADD_ATOMICALLY(global, REAL, own_terms + pixel_offset(terms_layout, down, across), part);
#elif LISTS
        own_terms[pixel_offset(terms_layout, row * TAPS + column, pixel)] = part;
#endif
      }
  }
  WRITE(T, grad_grid + own_offset(grad_grid_layout, mine, 0), by_x);
  WRITE(T, grad_grid + own_offset(grad_grid_layout, mine, 1), by_y);
}

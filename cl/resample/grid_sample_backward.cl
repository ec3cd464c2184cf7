/*
 * The gradients of grid_sample. A work-item takes all channels of a pixel. With SCATTERS it adds to
 * the image's gradient, which starts at zero, atomically: any pixel may have read any other.
 */
#include "arch/atomic.cl"
#include "resample/grid.cl"

KERNEL resample_grid_sample_backward(image_sweep sweep, IMAGE_OUTPUT(T, grad_grid),
                                     IMAGE_INPUT(T, in), IMAGE_INPUT(T, grid), REAL centre,
                                     int padding, IMAGE_INPUT(T, grad_out),
                                     IMAGE_OUTPUT(REAL, grad_in), long channels) {
  share mine;
  if (!find_share(sweep, &mine))
    return;
  OPEN(grad_grid), OPEN(in), OPEN(grid), OPEN(grad_out), OPEN(grad_in);
  REAL x = READ(T, grid + own_offset(grid_layout, mine, 0));
  REAL y = READ(T, grid + own_offset(grid_layout, mine, 1));
  REAL row_slopes[TAPS], column_slopes[TAPS];
  taps rows = grid_taps(y, in_layout.height, centre, padding, true, row_slopes);
  taps columns = grid_taps(x, in_layout.width, centre, padding, true, column_slopes);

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
#if SCATTERS
        if (inside)
          ADD_ATOMICALLY(global, REAL,
                         grad_in + channel_offset(grad_in_layout, mine.image, channel) +
                             pixel_offset(grad_in_layout, down, across),
                         gradient * rows.weight[row] * columns.weight[column]);
#endif
      }
  }
  WRITE(T, grad_grid + own_offset(grad_grid_layout, mine, 0), by_x);
  WRITE(T, grad_grid + own_offset(grad_grid_layout, mine, 1), by_y);
}

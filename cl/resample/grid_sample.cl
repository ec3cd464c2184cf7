/* Samples images through a filter, at the positions that a grid names. */
#include "resample/grid.cl"

KERNEL resample_grid_sample(image_sweep sweep, IMAGE_OUTPUT(T, out), IMAGE_INPUT(T, in),
                            IMAGE_INPUT(T, grid), REAL centre, int padding) {
  share mine;
  if (!find_share(sweep, &mine))
    return;
  OPEN(grid);
  REAL x = READ(T, grid + own_offset(grid_layout, mine, 0));
  REAL y = READ(T, grid + own_offset(grid_layout, mine, 1));
  REAL unused_slopes[TAPS];
  taps rows = grid_taps(y, in_layout.height, centre, padding, false, unused_slopes);
  taps columns = grid_taps(x, in_layout.width, centre, padding, false, unused_slopes);
  VALUE(T) sums[PLANES];
  filter_planes(sums, in + in_offset, in_layout, mine, &rows, &columns);
  write_planes(out + out_offset, out_layout, mine, sums);
}

/* Resizes images through a filter. The scales are source pixels for each resized one. */
#include "resample/scaling.cl"

KERNEL resample_resize(image_sweep sweep, IMAGE_OUTPUT(T, out), IMAGE_INPUT(T, in), REAL centre,
                       REAL row_scale, REAL column_scale) {
  share mine;
  if (!find_share(sweep, &mine))
    return;
  taps rows = scaled_taps(mine.y, row_scale, centre, in_layout.height);
  taps columns = scaled_taps(mine.x, column_scale, centre, in_layout.width);
  /* As in PyTorch, the nearest filter keeps an axis whose size stays, whatever its scale. */
  if (TAPS == 1 && in_layout.height == out_layout.height)
    rows.index[0] = mine.y;
  if (TAPS == 1 && in_layout.width == out_layout.width)
    columns.index[0] = mine.x;
  VALUE(T) sums[PLANES];
  filter_planes(sums, in + in_offset, in_layout, mine, &rows, &columns);
  write_planes(out + out_offset, out_layout, mine, sums);
}

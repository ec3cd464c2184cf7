/* Finding a group's tile and a work-item's strips. See window_tiling. */
#include "common/walk.cl"
#include "window/geometry.h"
#include "window/runs.cl"

/* Rows from `top` up to `bottom` of some planes, which have several only if they are whole. */
typedef struct tile {
  index_t image, channel;
  int planes, top, bottom;
} tile;

typedef struct strip {
  int plane, column, top, bottom;
} strip;

INLINE tile result_tile(window_tiling tiling) {
  index_t image = GROUP_ID;
  int top = take_digit(&image, tiling.bands) * tiling.band_rows;
  index_t channel = take_digit(&image, tiling.runs) * tiling.planes;
  int planes = min(tiling.channels - (int)channel, tiling.planes);
  return (tile){image, channel, planes, top, min(top + tiling.band_rows, tiling.height)};
}

/* The same planes, and those of these rows that lie within a height. */
INLINE tile with_rows(tile planes, int top, int bottom, int height) {
  planes.top = clamp(top, 0, height);
  planes.bottom = clamp(bottom, planes.top, height);
  return planes;
}

INLINE index_t tile_start(tile of, long image_stride, int height, int width) {
  return of.image * (index_t)image_stride + (of.channel * height + of.top) * width;
}

/* An element's place in the tile's run. */
INLINE int tile_place(tile of, int plane, int row, int height, int width) {
  return (plane * height + row - of.top) * width;
}

INLINE int tile_count(tile of, int height, int width) {
  return tile_place(of, of.planes - 1, of.bottom, height, width);
}

INLINE int strip_count(window_tiling tiling, tile of) {
  return of.planes * (int)tiling.strips.value * (int)tiling.columns.value;
}

/* Neighbouring work-items get neighbouring columns. In a plane's last band a strip may be empty. */
INLINE strip find_strip(window_tiling tiling, tile of, index_t number) {
  int column = take_digit(&number, tiling.columns);
  int top = of.top + take_digit(&number, tiling.strips) * tiling.strip_rows;
  return (strip){number, column, top, min(top + tiling.strip_rows, of.bottom)};
}

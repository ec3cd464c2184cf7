/* Finding a group's tile and a work-item's strip. See depthwise_tiling. */
#include "common/dtypes.cl"
#include "common/walk.cl"
#include "depthwise/tiling.h"

/* The parameters that pass_planes fills. */
#define PLANES_IN(name) INPUT(T, name), depthwise_strides name##_strides
#define PLANES_OUT(name) OUTPUT(T, name), depthwise_strides name##_strides

/* Groups with the same channels differ in `part`. */
typedef struct tile {
  int channel, planes, band, set;
  index_t part;
} tile;

/* `plane` counts from the tile's first. A work-item without a strip has no rows. */
typedef struct strip {
  int plane, left, top, rows;
} strip;

INLINE tile find_tile(depthwise_tiling tiling) {
  index_t number = GROUP_ID;
  int band = take_digit(&number, tiling.bands), planes = tiling.planes.value;
  int channel = take_digit(&number, tiling.runs) * planes;
  return (tile){.channel = channel,
                .planes = min(planes, tiling.channels - channel),
                .band = band,
                .set = number,
                .part = number * (index_t)tiling.bands.value + band};
}

INLINE strip strip_of(depthwise_tiling tiling, tile of, int plane, int member) {
  index_t number = of.band * (index_t)tiling.members.value + member;
  int left = take_digit(&number, tiling.across) * COLUMNS, top = number * tiling.strip_rows;
  bool exists = plane < of.planes && member < (int)tiling.members.value;
  return (strip){min(plane, of.planes - 1), left, top,
                 exists ? clamp(tiling.height - top, 0, tiling.strip_rows) : 0};
}

INLINE strip find_strip(depthwise_tiling tiling, tile of) {
  index_t slow = LOCAL_ID;
  int fast =
      tiling.planes_first ? take_digit(&slow, tiling.planes) : take_digit(&slow, tiling.members);
  return strip_of(tiling, of, tiling.planes_first ? fast : slow, tiling.planes_first ? slow : fast);
}

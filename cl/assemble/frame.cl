/* One source in a frame with a BORDER. Axis 0 is the fastest. STEPPED is a set of axes. */
#include "assemble/frame.h"
#include "assemble/units.cl"

#if WIDE_INDEX
typedef ulong unsigned_index;
#else
typedef uint unsigned_index;
#endif

typedef struct {
  frame_axis axes[RANK];
} frame_axes;

typedef struct {
  index_t offset;
  bool in_source;
} place;

/* Goes on from `from` to where the frame's `position` on an axis lies in the source. */
INLINE place advance(place from, index_t position, frame_axis along, bool is_stepped) {
  index_t at = position - (index_t)along.begin, extent = along.extent.value;
  if (BORDER == BORDER_REFLECTED) {
    at = extent - 1 - (index_t)abs(extent - 1 - (index_t)abs(at));
  } else if (BORDER == BORDER_REPEATED) {
    at = take_digit(&at, along.extent);
  } else {
    from.in_source &= at >= 0;
    if (is_stepped)
      from.in_source &= take_digit(&at, along.step) == 0;
    from.in_source &= at < extent;
  }
  /* Outside the source the product may overflow. */
  from.offset = (unsigned_index)from.offset + (unsigned_index)at * (unsigned_index)along.stride;
  return from;
}

INLINE place place_of_row(index_t row, const frame_axis *axes) {
  place found = {0, true};
  UNROLL
  for (int i = 1; i < RANK; i++)
    found = advance(found, i < RANK - 1 ? take_digit(&row, axes[i].size) : row, axes[i],
                    STEPPED >> i & 1);
  return found;
}

KERNEL assemble_frame(RESULT, INPUT(unit, source), frame_axes frame, unit constant_unit) {
  OPEN(source);
  const frame_axis inner = frame.axes[0];
  unit vectors[STEPS][LANES];
  UNROLL
  for (int step = 0; step < STEPS; step++) {
    index_t row = first_unit_to_load(step, total);
    index_t column = take_digit(&row, inner.size);
    /* A vector is no longer than a row, so it lies within two. */
    place this_row = place_of_row(row, frame.axes), next_row = place_of_row(row + 1, frame.axes);
    UNROLL
    for (int lane = 0; lane < LANES; lane++) {
      bool wraps = lane > 0 && column + lane >= (index_t)inner.size.value;
      place from = {wraps ? next_row.offset : this_row.offset,
                    wraps ? next_row.in_source : this_row.in_source};
      from = advance(from, column + lane - (wraps ? (index_t)inner.size.value : 0), inner,
                     STEPPED & 1);
      vectors[step][lane] = from.in_source ? source[from.offset] : constant_unit;
    }
  }
  store_vectors(out, out_offset, out_walk, total, vectors);
}

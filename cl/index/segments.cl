/*
 * A selection's entries, sorted by their places in the table. `places` has their offsets there, or
 * -1 after a bad index, and `order` the number that each had in its line. Entries with one place
 * form a segment. A work-item takes a VECTOR of an entry's columns.
 */
#include "common/vectors.cl"
#include "common/walk.cl"
#include "index/segments.h"

/* The kernel parameters that begin_segments fills. */
#define SEGMENTS(T)                                                                                \
  segment_shape shape, INPUT(PLACE, places), INPUT(long, order), WALK(ENTRY_RANK) entries,         \
      WALK(COLUMN_RANK) values_columns, WALK(COLUMN_RANK) table_columns, INPUT(T, values)

/* Finds a work-item's sorted entry and first column. False for the items past the end. */
INLINE bool find_share(segment_shape shape, index_t *entry, index_t *column) {
  index_t item = GROUP_ID * GROUP + LOCAL_ID, outer = item, inner = take_digit(&outer, shape.inner);
  *entry = shape.by_entry ? inner : outer;
  *column = (shape.by_entry ? outer : inner) * VECTOR;
  return item < (index_t)(shape.entries * shape.vectors);
}

INLINE index_t line_start(segment_shape shape, index_t entry) {
  return divide(entry, shape.line) * (index_t)shape.line.value;
}

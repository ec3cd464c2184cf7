/*
 * Sorts the positions of indices into a bag for each row that they name. A group owns `rows_each`
 * rows and reads all the indices, so it needs neither other groups nor atomics, and the order
 * within a bag is the same in every run.
 */
#include "common/dtypes.cl"
#include "common/fault.cl"
#include "common/walk.cl"

#define SEGMENT 16

/* Of indices: those that name an earlier group's rows, and those that name this group's. */
typedef struct {
  index_t earlier, own;
} census;

/* Gives the group's census, and the own indices that earlier work-items have found. */
INLINE census add_up(census found, index_t *own_before, local census *items,
                     local census *segments) {
  items[LOCAL_ID] = found;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LOCAL_ID * SEGMENT < GROUP) {
    census sum = {0, 0};
    for (int i = LOCAL_ID * SEGMENT; i < min((LOCAL_ID + 1) * SEGMENT, GROUP); i++) {
      census item = items[i];
      items[i].own = sum.own;
      sum.earlier += item.earlier, sum.own += item.own;
    }
    segments[LOCAL_ID] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  census all = {0, 0};
  for (int i = 0; i * SEGMENT < GROUP; i++) {
    if (i == LOCAL_ID / SEGMENT)
      *own_before = all.own + items[LOCAL_ID].own;
    all.earlier += segments[i].earlier, all.own += segments[i].own;
  }
  return all;
}

/* Runs the statements for each `position` of this work-item whose `row` is not padding. */
#define EACH_INDEX(statements)                                                                     \
  for (index_t first = LOCAL_ID; first < (index_t)count; first += BATCH * GROUP) {                 \
    long batch[BATCH];                                                                             \
    UNROLL                                                                                         \
    for (int i = 0; i < BATCH; i++)                                                                \
      batch[i] = indices[OFFSET_OF(walk, min(first + i * GROUP, (index_t)count - 1))];             \
    UNROLL                                                                                         \
    for (int i = 0; i < BATCH; i++) {                                                              \
      index_t position = first + i * GROUP;                                                        \
      ulong row = batch[i];                                                                        \
      if (position < (index_t)count && (batch[i] != padding || padding < 0)) {                     \
        statements                                                                                 \
      }                                                                                            \
    }                                                                                              \
  }

KERNEL bag_invert(INPUT(INDEX, indices), WALK(RANK) walk, long count, long rows, long padding,
                  long rows_each, OUTPUT(long, positions), OUTPUT(long, offsets),
                  OUTPUT(long2, found), FAULT) {
  OPEN(indices), OPEN(positions), OPEN(offsets), OPEN(found);
  local census items[GROUP], segments[(GROUP + SEGMENT - 1) / SEGMENT];
  ulong low = GROUP_ID * rows_each, high = min((long)low + rows_each, rows), largest = 0;

  census mine = {0, 0};
  EACH_INDEX(mine.earlier += row < low; mine.own += row >= low && row < high;
             largest = max(largest, row);)
  if (GROUP_ID == 0)
    (void)IN_RANGE(largest, rows);
  index_t place = 0;
  census all = add_up(mine, &place, items, segments);
  positions += all.earlier, found += all.earlier;

  /* One row needs no sorting. */
  if (mine.own > 0)
    EACH_INDEX(if (row >= low && row < high) {
      if (rows_each == 1)
        positions[place++] = position;
      else
        found[place++] = (long2)(row, position);
    })
  barrier(CLK_GLOBAL_MEM_FENCE);

  index_t unsorted = rows_each == 1 ? 0 : all.own;
  for (index_t row = (index_t)low + LOCAL_ID; row < (index_t)high; row += GROUP) {
    index_t begin = 0, end = 0;
    for (index_t i = 0; i < unsorted; i++)
      begin += (index_t)found[i].x < row, end += (index_t)found[i].x <= row;
    offsets[row] = all.earlier + begin;
    for (index_t i = 0; begin < end; i++)
      if ((index_t)found[i].x == row)
        positions[begin++] = found[i].y;
  }
  if (high == rows && LOCAL_ID == 0)
    offsets[rows] = all.earlier + all.own;
}

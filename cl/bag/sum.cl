/*
 * Sums, averages or takes the MAXIMUM of the rows in each bag. A unit is a VECTOR of one bag's
 * columns. A group takes GROUP / slices units; each slice takes every slices'th row of the bag,
 * BATCH rows at a time, and the slices are then added in a fixed order.
 */
#include "common/fault.cl"
#include "common/vectors.cl"
#include "common/walk.cl"

#include "bag/shape.h"

#define EACH_LANE                                                                                  \
  UNROLL                                                                                           \
  for (int lane = 0; lane < VECTOR; lane++)
#define EACH_ENTRY                                                                                 \
  UNROLL                                                                                           \
  for (int entry = 0; entry < BATCH; entry++)

typedef struct {
  VALUE(T) of[VECTOR];
  index_t count; /* Of the rows that are not padding. */
} total;

/* Leaves the sum in the first slice. */
INLINE void add_slices(total *own, int width, local total *totals) {
  for (int half_way = GROUP / 2; half_way >= width; half_way /= 2) {
    if (LOCAL_ID >= half_way && LOCAL_ID < 2 * half_way)
      totals[LOCAL_ID] = *own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LOCAL_ID < half_way) {
      EACH_LANE {
        own->of[lane] += totals[LOCAL_ID + half_way].of[lane];
      }
      own->count += totals[LOCAL_ID + half_way].count;
    }
  }
}

KERNEL bag_sum(INPUT(T, table), INPUT(INDEX, indices), INPUT(INDEX, offsets), INPUT(T, weights),
               OUTPUT(T, out), OUTPUT(INDEX, bag_of), OUTPUT(INDEX, sizes), OUTPUT(INDEX, winners),
               bag_shape shape, FAULT) {
  OPEN(table), OPEN(indices), OPEN(offsets), OPEN(weights);
  OPEN(out), OPEN(bag_of), OPEN(sizes), OPEN(winners);
  int slices = SLICED ? 1 << shape.slice_bits : 1, width = GROUP >> (SLICED ? shape.slice_bits : 0);
  int slice = LOCAL_ID * slices / GROUP;
  index_t bag = GROUP_ID * width + LOCAL_ID - slice * width;
  index_t column = take_digit(&bag, shape.vectors) * VECTOR;
  bool exists = bag < (index_t)shape.bags;

  index_t begin = 0, end = 0;
  if (exists) {
    long first = offsets[bag * (index_t)shape.offsets_stride], after = shape.entries;
    if (bag + 1 < (index_t)shape.offsets)
      after = offsets[(bag + 1) * (index_t)shape.offsets_stride];
    if (IN_RANGE(after, shape.entries + 1) && IN_RANGE(first, bag > 0 ? after + 1 : 1))
      begin = first, end = after;
  }

  total own = {{0}, 0};
  index_t best[VECTOR];
  table += column * (index_t)shape.table.column;
  for (index_t first = begin + slice; first < end; first += BATCH * slices) {
    long rows[BATCH];
    bool counts[BATCH];
    T scales[BATCH];
    uint words[BATCH][WORDS(T, VECTOR)];
    EACH_ENTRY {
      index_t at = min(first + entry * slices, end - 1);
      rows[entry] = indices[at * (index_t)shape.indices_stride];
      if (WEIGHTED)
        scales[entry] = weights[at * (index_t)shape.weights_stride];
    }
    bool all_in_range = true;
    EACH_ENTRY {
      bool in_range = (ulong)rows[entry] < (ulong)shape.rows;
      all_in_range &= in_range;
      counts[entry] = in_range && rows[entry] != shape.padding && first + entry * slices < end;
      load_words(words[entry],
                 table + (in_range ? (index_t)rows[entry] : 0) * (index_t)shape.table.row,
                 VECTOR * sizeof(T));
    }
    EACH_ENTRY {
      index_t at = first + entry * slices;
      if (!all_in_range)
        (void)IN_RANGE(rows[entry], shape.rows);
      if (bag_of && column == 0 && at < end)
        bag_of[at * (index_t)shape.bag_of_stride] = bag;
      if (!counts[entry])
        continue;
      EACH_LANE {
        VALUE(T) value = UNPACK(T, words[entry], lane);
        if (!MAXIMUM)
          own.of[lane] += WEIGHTED ? WIDEN(T, scales[entry]) * value : value;
        else if (own.count == 0 || value > own.of[lane])
          own.of[lane] = value, best[lane] = rows[entry];
      }
      own.count++;
    }
  }

#if SLICED
  local total totals[GROUP];
  add_slices(&own, width, totals);
#endif
  if (!exists || slice > 0)
    return;
  if (shape.averages && own.count > 1)
    EACH_LANE {
      own.of[lane] /= own.count;
    }
  STORE(T, out + bag * (index_t)shape.out.row + column * (index_t)shape.out.column, own.of, VECTOR);
  if (sizes && column == 0)
    sizes[bag * (index_t)shape.sizes_stride] = own.count;
  if (MAXIMUM)
    EACH_LANE {
      winners[bag * (index_t)shape.winners.row + (column + lane) * (index_t)shape.winners.column] =
          own.count > 0 ? best[lane] : -1;
    }
}

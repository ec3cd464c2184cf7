/*
 * Sums, averages or takes the MAXIMUM of the rows in each bag. A unit is a VECTOR of one bag's
 * columns. A group takes GROUP / slices units; each slice takes every slices'th row of the bag,
 * BATCH rows at a time, and the slices are then added in a fixed order. A bag with a bad index or
 * bad offsets gives NaN.
 */
#include "arch/divide_sqrt.cl"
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
  index_t count; /* Of the rows that are not padding. It stays negative after a fault. */
} total;

/* The entries first, first + step and so on, before `end`. */
typedef struct {
  index_t first, step, end;
} span;

enum { NO_ROW = -1 };

/* A flag of its own would cost registers. */
#define FAULTY_COUNT (-(index_t)shape.entries - 1)

INLINE void add_batch(total *own, index_t *best, span entries, global const T *table,
                      global const INDEX *indices, global const T *weights, bag_shape shape,
                      FAULT) {
  ulong largest = 0;
  index_t rows[BATCH];
  T scales[BATCH];
  uint words[BATCH][WORDS(T, VECTOR)];
  EACH_ENTRY {
    index_t wanted = entries.first + entry * entries.step, at = min(wanted, entries.end - 1);
    long index = indices[at * (index_t)shape.indices_stride];
    if (WEIGHTED)
      scales[entry] = weights[at * (index_t)shape.weights_stride];
    largest = max(largest, (ulong)index);
    bool counts = IS_BELOW(index, shape.rows) & (index != shape.padding) & (at == wanted);
    rows[entry] = counts ? (index_t)index : NO_ROW;
  }
  EACH_ENTRY {
    load_words(words[entry], table + max(rows[entry], (index_t)0) * (index_t)shape.table.row,
               VECTOR * sizeof(T));
  }
  /* Here its branch also keeps a compiler from putting off loads to save registers. */
  if (!IN_RANGE(largest, shape.rows))
    own->count = FAULTY_COUNT;
  EACH_ENTRY {
    bool counts = rows[entry] != NO_ROW;
    EACH_LANE {
      VALUE(T) value = UNPACK(T, words[entry], lane), so_far = own->of[lane];
      if (!MAXIMUM)
        own->of[lane] =
            counts ? so_far + (WEIGHTED ? WIDEN(T, scales[entry]) * value : value) : so_far;
      else if (counts && (own->count == 0 || value > so_far))
        own->of[lane] = value, best[lane] = rows[entry];
    }
    own->count += counts;
  }
}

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
  index_t vector = take_digit(&bag, shape.vectors), column = vector * VECTOR;
  bool exists = bag < (index_t)shape.bags;

  index_t begin = 0, end = 0;
  bool is_sound = true;
  if (exists) {
    long first = offsets[bag * (index_t)shape.offsets_stride], after = shape.entries;
    if (bag + 1 < (index_t)shape.offsets)
      after = offsets[(bag + 1) * (index_t)shape.offsets_stride];
    is_sound = IS_BELOW(after, shape.entries + 1) & IS_BELOW(first, bag > 0 ? (ulong)after + 1 : 1);
    if (!is_sound) { /* Clamped, the bags still cover all entries, so none of `bag_of` is stale. */
      REPORT(FAULT_OFFSETS, bag, shape.entries);
      first = bag > 0 ? clamp(first, 0L, shape.entries) : 0;
      after = clamp(after, 0L, shape.entries);
    }
    begin = first + slice, end = after;
  }
  if (bag_of) {
    index_t step = slices * (index_t)shape.vectors.value;
    NO_UNROLL
    for (index_t at = begin + vector * slices; at < end; at += step)
      bag_of[at * (index_t)shape.bag_of_stride] = is_sound ? bag : 0;
  }

  total own = {{0}, is_sound ? 0 : FAULTY_COUNT};
  index_t best[VECTOR];
  table += column * (index_t)shape.table.column;
  NO_UNROLL
  for (span entries = {begin, slices, end}; entries.first < end; entries.first += BATCH * slices)
    add_batch(&own, best, entries, table, indices, weights, shape, fault, origin);
  if (own.count < 0) {
    own.count = 0;
    EACH_LANE {
      own.of[lane] = NAN;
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
      own.of[lane] = QUOTIENT(own.of[lane], own.count);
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

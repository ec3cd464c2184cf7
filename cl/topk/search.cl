/* Whether each of `total` elements is among `count` others. A work-item takes an element. */
#include "common/dtypes.cl"

/* If those are sorted, which puts any NaN last, bisection leaves one to compare. */
KERNEL topk_search(long total, INPUT(T, elements), long count, INPUT(T, others), long are_sorted,
                   long invert, OUTPUT(b8, found)) {
  OPEN(elements), OPEN(others), OPEN(found);
  index_t element = GROUP_ID * GROUP + LOCAL_ID;
  if (element >= (index_t)total)
    return;
  VALUE(T) own = READ(T, elements + element);
  index_t low = 0, high = count;
  while (are_sorted && high - low > 1) {
    index_t middle = low + (high - low) / 2;
    if (READ(T, others + middle) <= own)
      low = middle;
    else
      high = middle;
  }
  bool is_among = false;
  for (; low < high; low++)
    is_among |= READ(T, others + low) == own;
  found[element] = is_among != invert;
}

/*
 * Adds the elements from `low` to `high`, or between the two `extremes`, to the counts of their
 * bins. Each group counts in local memory first, unless LOCAL_BINS is 0.
 */
#include "arch/atomic.cl"
#include "arch/divide_sqrt.cl"
#include "common/fault.cl"
#include "common/walk.cl"

#if IS_FLOAT(BOUND)
#define MOVED(bound, by) ((bound) + (by))
#define IS_RANGE(low, high) (isfinite(low) && isfinite(high) && (low) < (high))

/* It rounds as CUDA does, except where CUDA's product or difference would overflow. */
INLINE long bin_of(BOUND x, BOUND low, BOUND high, long bins) {
  BOUND scale = isfinite((high - low) * bins) ? 1 : 0x1p-50f;
  x *= scale, low *= scale, high *= scale;
  return (long)QUOTIENT((x - low) * bins, high - low);
}
#else
#define MOVED(bound, by) add_sat(bound, (long)(by))
#define IS_RANGE(low, high) true

INLINE long bin_of(ulong x, ulong low, ulong high, ulong bins) {
  ulong span = high - low, upper = mul_hi(x - low, bins), lower = (x - low) * bins, bin = 0;
  if (upper == 0)
    return lower / span;
  for (ulong bit = 1UL << 48; bit > 0; bit /= 2) { /* Divides 128 bits, one bit at a time. */
    ulong tried = bin | bit, reached = mul_hi(tried, span);
    bin = reached < upper || (reached == upper && tried * span <= lower) ? tried : bin;
  }
  return bin;
}
#endif

KERNEL index_histogram(OUTPUT(COUNT, counts), long counts_stride, long bins, INPUT(T, elements),
                       WALK(RANK) walk, long total, BOUND low, BOUND high, INPUT(T, extremes),
                       FAULT) {
  OPEN(counts), OPEN(elements), OPEN(extremes);
  if (extremes)
    low = extremes[0], high = extremes[1];
  if (low == high)
    low = MOVED(low, -1), high = MOVED(high, 1);
  bool is_range = IS_RANGE(low, high);
  if (!is_range && get_global_id(0) == 0)
    REPORT(FAULT_RANGE, 0, 0);

#if LOCAL_BINS
  local int own[LOCAL_BINS];
  for (int bin = LOCAL_ID; bin < (int)bins; bin += GROUP)
    own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  for (index_t at = get_global_id(0); at < (index_t)total; at += get_global_size(0)) {
    BOUND x = elements[OFFSET_OF(walk, at)];
    if (!(is_range && x >= low && x <= high))
      continue;
    index_t bin = min(bin_of(x, low, high, bins), bins - 1); /* The last bin has its upper end. */
#if LOCAL_BINS
    ADD_ATOMICALLY(local, i32, own + bin, 1);
#else
    ADD_ATOMICALLY(global, COUNT, counts + bin * (index_t)counts_stride, 1);
#endif
  }
#if LOCAL_BINS
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = LOCAL_ID; bin < (int)bins; bin += GROUP)
    if (own[bin] > 0)
      ADD_ATOMICALLY(global, COUNT, counts + bin * (index_t)counts_stride, own[bin]);
#endif
}

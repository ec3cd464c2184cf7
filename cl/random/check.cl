/*
 * Reports a probability that is not finite, is negative, or is above `most`. With `totals`, which
 * has one for each row, it also reports a row whose total is that of all zeros, or is infinite.
 */
#include "common/dtypes.cl"
#include "common/fault.cl"
#include "common/walk.cl"

KERNEL random_check(INPUT(T, probabilities), WALK(RANK) walk, long count, VALUE(T) most,
                    INPUT(VALUE(T), totals), long totals_stride, long rows, VALUE(T) of_zeros,
                    FAULT) {
  OPEN(probabilities), OPEN(totals);
  index_t item = GROUP_ID * GROUP + LOCAL_ID;
  if (item >= (index_t)count)
    return;
  VALUE(T) p = READ(T, probabilities + OFFSET_OF(walk, item));
  if (!isfinite(p))
    REPORT(isnan(p) ? FAULT_NAN : FAULT_INFINITE, item, 0);
  else if (p < 0 || p > most)
    REPORT(p < 0 ? FAULT_NEGATIVE : FAULT_ABOVE_ONE, item, 0);
  if (item >= (index_t)rows)
    return;
  VALUE(T) total = totals[item * (index_t)totals_stride];
  if (total == of_zeros || total == INFINITY)
    REPORT(total == of_zeros ? FAULT_ZERO_SUM : FAULT_INFINITE_SUM, item, 0);
}

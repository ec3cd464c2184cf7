/* A weighted draw for each work-item, by bisection in its row of running sums. */
#include "common/walk.cl"
#include "map/functions.cl"

KERNEL random_choose(INPUT(COMMON, weights), WALK(RANK) weights_walk, INPUT(real, sums),
                     OUTPUT(i64, out), WALK(RANK) out_walk, long total, divisor samples,
                     long choices, long seed, long subsequence) {
  index_t sample = GROUP_ID * GROUP + LOCAL_ID;
  if (sample >= (index_t)total)
    return;
  OPEN(weights), OPEN(sums), OPEN(out);
  index_t first = divide(sample, samples) * (index_t)choices;
  index_t low = first, high = first + (index_t)choices - 1;
  real target = sums[high] * fraction_of(draw(sample, seed, subsequence));
  while (low < high) {
    index_t middle = low + (high - low) / 2;
    if (sums[middle] <= target)
      low = middle + 1;
    else
      high = middle;
  }
  /* The sums are rounded in different orders, so one can rise where its weight is 0. */
  while (low > first && READ(COMMON, weights + OFFSET_OF(weights_walk, low)) == 0)
    low--;
  out[OFFSET_OF(out_walk, sample)] = low - first;
}

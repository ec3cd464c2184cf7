/* One pass of a radix selection: the histogram of the next digit, over a part of a line. */
#include "topk/threshold.cl"

typedef int summand;
#include "scan/prefix.cl"

KERNEL topk_count(SOURCE, divisor parts, long part_length, INPUT(long, totals), long pass,
                  OUTPUT(long, histograms)) {
  local int digits[DIGITS], counts[BINS], scratch[PREFIX_SCRATCH];
  index_t line = GROUP_ID, start = take_digit(&line, parts) * (index_t)part_length;
  index_t end = min((long)start + part_length, task.length);
  OPEN_LINE(in, line);
  for (int bin = LOCAL_ID; bin < BINS; bin += GROUP)
    counts[bin] = 0;
  KEY least = find_threshold(totals, line, pass, task, digits) << DIGIT_BITS;
  int shift = (DIGITS - 1 - pass) * DIGIT_BITS, beyond = 0;

  for (index_t first = start + LOCAL_ID; first < end; first += STEPS * GROUP) {
    BITS loaded[STEPS];
    UNROLL
    for (int step = 0; step < STEPS; step++)
      loaded[step] = ALONG(in, min(first + step * GROUP, end - 1));
    UNROLL
    for (int step = 0; step < STEPS; step++) {
      KEY leading = key_of(loaded[step], task) >> shift;
      bool counted = first + step * GROUP < end && leading >= least;
      beyond += counted && leading - least >= DIGIT_VALUES;
      if (counted && leading - least < DIGIT_VALUES)
        atomic_inc(&counts[leading - least]);
    }
  }
  if (beyond > 0)
    atomic_add(&counts[DIGIT_VALUES], beyond);
  barrier(CLK_LOCAL_MEM_FENCE);

  histograms += histograms_offset + (long)GROUP_ID * BINS;
  int above = counts[DIGIT_VALUES];
  if (LOCAL_ID == 0)
    histograms[DIGIT_VALUES] = above;
  for (int done = 0; done < DIGIT_VALUES; done += GROUP) {
    int digit = DIGIT_VALUES - 1 - done - LOCAL_ID;
    prefix higher = team_prefix(counts[digit], GROUP, scratch);
    histograms[digit] = above + higher.before + counts[digit];
    above += higher.total;
  }
}

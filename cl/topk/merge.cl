/* Merging pairs of sorted runs: each entry finds by bisection how many of the other precede it. */
#include "topk/places.cl"

KERNEL topk_merge(SOURCE, INPUT(entry, runs), divisor run, divisor k, PLACES) {
  index_t line = GROUP_ID * GROUP + LOCAL_ID, at = take_digit(&line, k);
  if (line >= (index_t)task.lines)
    return;
  OPEN_LINE(in, line);
  OPEN_PLACES(line);
  runs += line * task.k;

  entry own = runs[at];
  long own_run = divide(at, run), other_start = (own_run ^ 1) * run.value;
  long low = other_start, high = min(low + run.value, task.k);
  while (low < high) {
    long middle = (low + high) / 2;
    if (precedes(runs[middle], own))
      low = middle + 1;
    else
      high = middle;
  }
  index_t place = at - own_run % 2 * run.value + (low - other_start);
  PLACE(place, own);
}

/* Where a sorting pass puts an entry: into the results if it is the LAST, else into scratch. */
#include "topk/keys.cl"

#if LAST
#define PLACES LINES(OUTPUT, BITS, values, VALUES_RANK), LINES(OUTPUT, long, indices, INDICES_RANK)
#define OPEN_PLACES(line) OPEN_LINE(values, line), OPEN_LINE(indices, line)
#define PLACE(place, placed)                                                                       \
  (ALONG(values, place) = ALONG(in, (placed).index), ALONG(indices, place) = (placed).index)
#else
#define PLACES OUTPUT(entry, sorted)
#define OPEN_PLACES(line) sorted += (line)*task.k
#define PLACE(place, placed) (sorted[place] = (placed))
#endif

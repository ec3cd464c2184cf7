/* Dropout and its mask in one pass over aligned rows. A work-item takes a vector. */
#include "common/random.cl"
#include "common/vectors.cl"

#define DROP(first, count)                                                                         \
  do {                                                                                             \
    VALUE(ELEMENT) values[count];                                                                  \
    int flags[count];                                                                              \
    LOAD(ELEMENT, values, input + (first), count);                                                 \
    UNROLL                                                                                         \
    for (int lane = 0; lane < (count); lane++) {                                                   \
      flags[lane] = survives((first) + lane, seed, subsequence, kept);                             \
      values[lane] *= flags[lane] ? scale : 0;                                                     \
    }                                                                                              \
    STORE(ELEMENT, out + (first), values, count);                                                  \
    STORE(b8, mask + (first), flags, count);                                                       \
  } while (0)

KERNEL random_dropout(INPUT(ELEMENT, input), OUTPUT(ELEMENT, out), OUTPUT(b8, mask), long total,
                      long seed, long subsequence, long kept, VALUE(ELEMENT) scale) {
  OPEN(input), OPEN(out), OPEN(mask);
  index_t first = (GROUP_ID * GROUP + LOCAL_ID) * VECTOR;
  if (first + VECTOR <= (index_t)total)
    DROP(first, VECTOR);
  else
    for (index_t element = first; element < (index_t)total; element++)
      DROP(element, 1);
}

/* Loading vectors of the inputs, which have one dtype and one layout, and making terms of them. */
#include "common/vectors.cl"
#include "reduce/reducers.cl"

/* Vectors stay packed while they are in flight. */
typedef struct {
  uint words[INPUTS][WORDS(IN, VECTOR)];
} packet;

#if INPUTS == 2
#define SOURCES INPUT(IN, a), INPUT(IN, b)
#define FETCH(loaded, offset) fetch(loaded, a + a_offset + (offset), b + b_offset + (offset))
#else
#define SOURCES INPUT(IN, a)
#define FETCH(loaded, offset) fetch(loaded, a + a_offset + (offset), 0)
#endif

INLINE void fetch(packet *loaded, global const IN *a, global const IN *b) {
  UNROLL
  for (int input = 0; input < INPUTS; input++)
    load_words(loaded->words[input], input ? b : a, VECTOR * sizeof(IN));
}

INLINE real converted(VALUE(IN) x) {
  return SAME_DTYPE(IN, COMMON) ? (real)x : ROUND(COMMON, x);
}

INLINE real term_of(const packet *loaded, int at, real p) {
  real a = converted(UNPACK(IN, loaded->words[0], at));
  real b = converted(UNPACK(IN, loaded->words[INPUTS - 1], at));
  return TERM;
}

/* The counter-based generator. */
#include "common/base.cl"

/* Word number `counter` of the SplitMix64 sequence that starts at `key`. */
INLINE ulong random_word(ulong key, ulong counter) {
  ulong z = key + (counter + 1) * 0x9e3779b97f4a7c15UL;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9UL;
  z = (z ^ z >> 27) * 0x94d049bb133111ebUL;
  return z ^ z >> 31;
}

/* A call's word number `counter`. See call_random_subsequence. */
INLINE ulong draw(long counter, long seed, long subsequence) {
  return random_word(random_word(seed, subsequence), counter);
}

/* Whether dropout keeps an element, which it does `kept` times in 2^32. Two share a word. */
INLINE bool survives(long element, long seed, long subsequence, long kept) {
  ulong word = draw(element >> 1, seed, subsequence);
  return (uint)(element & 1 ? word >> 32 : word) < kept;
}

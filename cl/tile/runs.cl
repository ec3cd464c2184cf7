/*
 * Unpacking a run of quantised weights: RUN adjacent depths of one column, a power of two from 2 to
 * 32. The values are dense and aligned to 16 bytes, and their depth is a multiple of 32.
 */
#include "tile/quantised.cl"

#if WEIGHT_BITS == 4

#define RUN_WORDS (RUN < 8 ? RUN / 2 : 4)

typedef struct packed_run {
  uint words[RUN_WORDS], scale[WORDS(T, 2)], shift;
} packed_run;

INLINE void fetch_run(packed_run *run, const quantised *from, index_t column, index_t depth) {
  global const WEIGHT *first = from->values + word_offset(from, column, depth);
  UNROLL
  for (int i = 0; i < RUN_WORDS; i++)
    run->words[i] = first[i * PACK_WORDS];
  load_words(run->scale, scale_of(from, column, depth), 2 * sizeof(T));
  run->shift = RUN < 32 ? (depth >> 3 & 3) * 4 : 0;
}

INLINE float weight_in_run(const packed_run *run, int at) {
  return nibble_value(run->words[at % 8 / 2] >> run->shift, at / 8 + at % 2 * 4) *
             UNPACK(T, run->scale, 0) +
         UNPACK(T, run->scale, 1);
}

#else

typedef struct packed_run {
  uint words[WORDS(i8, RUN)], scale[1];
} packed_run;

INLINE void fetch_run(packed_run *run, const quantised *from, index_t column, index_t depth) {
  load_words(run->words, from->values + (column * from->depth + depth), RUN);
  load_words(run->scale, from->scales + column, sizeof(T));
}

INLINE float weight_in_run(const packed_run *run, int at) {
  return byte_value(run->words[at / 4], at % 4) * UNPACK(T, run->scale, 0);
}

#endif

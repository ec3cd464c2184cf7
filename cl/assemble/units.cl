/*
 * What the assembling kernels share. They know no dtypes: they move units of UNIT_BYTES. A
 * work-item gathers STEPS vectors of LANES units, which are adjacent in the output, and then
 * stores each at once. LANES divides `total`, the units of the output.
 */
#include "common/vectors.cl"
#include "common/walk.cl"

#define unit JOIN(unit_of_, UNIT_BYTES)
typedef uchar unit_of_1;
typedef ushort unit_of_2;
typedef uint unit_of_4;
typedef uint2 unit_of_8;
typedef uint4 unit_of_16;

/* For offsets whose terms may wrap round. */
#if WIDE_INDEX
typedef ulong unsigned_index;
#else
typedef uint unsigned_index;
#endif

#define RESULT OUTPUT(unit, out), WALK(OUT_RANK) out_walk, long total

INLINE index_t first_unit(int step) {
  return ((GROUP_ID * STEPS + step) * GROUP + LOCAL_ID) * LANES;
}

/* Vectors past the end repeat the last, which keeps branches from holding up the loads. */
INLINE index_t first_unit_to_load(int step, long total) {
  return min(first_unit(step), (index_t)total - LANES);
}

INLINE void store_vectors(RESULT, unit vectors[STEPS][LANES]) {
  OPEN(out);
  UNROLL
  for (int step = 0; step < STEPS; step++) {
    if (first_unit(step) >= (index_t)total)
      return;
    global unit *to = out + OFFSET_OF(out_walk, first_unit(step));
#if LANES == 1
    *to = vectors[step][0];
#elif UNIT_BYTES == 8
    *(global uint4 *)to = (uint4)(vectors[step][0], vectors[step][1]);
#else
    uint words[WORDS(unit, LANES)] = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
      words[lane * UNIT_BYTES / 4] |= (uint)vectors[step][lane] << lane * UNIT_BYTES % 4 * 8;
    store_words(to, words, LANES * UNIT_BYTES);
#endif
  }
}

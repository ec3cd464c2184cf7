/*
 * Moving a run of adjacent elements, of any length and alignment, between global and local memory.
 * Its local copy is as far from a multiple of 16 bytes as it is, so that the group moves all but
 * its ends in aligned vectors. Nothing outside the run is touched.
 */
#include "common/base.cl"

/* Local memory for a run of up to `capacity` elements, and the place in it of the run at `first`.
 */
#define ROOM(T, name, capacity) local uint4 name[((capacity) * sizeof(T) + 15) / 16 + 1]
#define PLACE(T, room, first) ((local T *)(room) + (uint)(size_t)(first) % 16 / sizeof(T))

/* `head` elements, then whole vectors. Of the elements outside those, this item moves `end`. */
typedef struct run {
  int head, vectors, end;
  bool has_end;
} run;

INLINE run split_run(global const void *first, uint count, uint size) {
  uint per_vector = 16 / size, item = LOCAL_ID;
  uint head = min(-(uint)(size_t)first % 16 / size, count), vectors = (count - head) / per_vector;
  uint end = item < head ? item : item + vectors * per_vector;
  return (run){head, vectors, end, end < count};
}

#define RUN_STEPS(T, capacity) ((int)((capacity) * sizeof(T) / 16 + GROUP - 1) / GROUP)

/* Staging has two halves, so that the loads of several runs can be in flight together. */
#define FETCH_RUN(T, name, first, count, capacity)                                                 \
  run name##_run = split_run(first, count, sizeof(T));                                             \
  uint4 name##_vectors[RUN_STEPS(T, capacity)];                                                    \
  T name##_end = name##_run.has_end ? (first)[name##_run.end] : 0;                                 \
  fetch_vectors(name##_vectors, RUN_STEPS(T, capacity), (first) + name##_run.head,                 \
                name##_run.vectors)

#define STAGE_RUN(T, name, place, capacity)                                                        \
  do {                                                                                             \
    stage_vectors((place) + name##_run.head, name##_vectors, RUN_STEPS(T, capacity),               \
                  name##_run.vectors);                                                             \
    if (name##_run.has_end)                                                                        \
      (place)[name##_run.end] = name##_end;                                                        \
  } while (0)

#define FLUSH_RUN(T, first, place, count, capacity)                                                \
  do {                                                                                             \
    run run_ = split_run(first, count, sizeof(T));                                                 \
    flush_vectors((first) + run_.head, (place) + run_.head, RUN_STEPS(T, capacity), run_.vectors); \
    if (run_.has_end)                                                                              \
      (first)[run_.end] = (place)[run_.end];                                                       \
  } while (0)

INLINE void fetch_vectors(uint4 *held, int steps, global const void *from, int count) {
  global const uint4 *mine = (global const uint4 *)from + LOCAL_ID;
  UNROLL
  for (int step = 0; step < steps; step++)
    if (step * GROUP < count - LOCAL_ID)
      held[step] = mine[step * GROUP];
}

INLINE void stage_vectors(local void *to, const uint4 *held, int steps, int count) {
  local uint4 *mine = (local uint4 *)to + LOCAL_ID;
  UNROLL
  for (int step = 0; step < steps; step++)
    if (step * GROUP < count - LOCAL_ID)
      mine[step * GROUP] = held[step];
}

INLINE void flush_vectors(global void *to, local const void *from, int steps, int count) {
  global uint4 *mine = (global uint4 *)to + LOCAL_ID;
  UNROLL
  for (int step = 0; step < steps; step++)
    if (step * GROUP < count - LOCAL_ID)
      mine[step * GROUP] = ((local const uint4 *)from + LOCAL_ID)[step * GROUP];
}

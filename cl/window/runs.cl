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

/* A loop over this item's vectors of a run, and the one at hand of the run that is at `first`. */
#define FOR_VECTORS(T, of, capacity)                                                               \
  UNROLL                                                                                           \
  for (int step_ = 0; step_ < RUN_STEPS(T, capacity); step_++)                                     \
    if (step_ * GROUP < (of).vectors - LOCAL_ID)
#define VECTOR_OF(space, of, first) ((space uint4 *)((first) + (of).head) + LOCAL_ID)[step_ * GROUP]

/* Staging from the pointer `name` has two halves, so that the loads of several runs can be in
 * flight together. */
#define FETCH_RUN(T, name, count, capacity)                                                        \
  run name##_run = split_run(name, count, sizeof(T));                                              \
  T name##_end = name##_run.has_end ? name[name##_run.end] : 0;                                    \
  uint4 name##_held[RUN_STEPS(T, capacity)];                                                       \
  FOR_VECTORS(T, name##_run, capacity)                                                             \
  name##_held[step_] = VECTOR_OF(global const, name##_run, name)

#define STAGE_RUN(T, name, place, capacity)                                                        \
  do {                                                                                             \
    FOR_VECTORS(T, name##_run, capacity)                                                           \
    VECTOR_OF(local, name##_run, place) = name##_held[step_];                                      \
    if (name##_run.has_end)                                                                        \
      (place)[name##_run.end] = name##_end;                                                        \
  } while (0)

#define FLUSH_RUN(T, first, place, count, capacity)                                                \
  do {                                                                                             \
    run run_ = split_run(first, count, sizeof(T));                                                 \
    FOR_VECTORS(T, run_, capacity)                                                                 \
    VECTOR_OF(global, run_, first) = VECTOR_OF(local, run_, place);                                \
    if (run_.has_end)                                                                              \
      (first)[run_.end] = (place)[run_.end];                                                       \
  } while (0)

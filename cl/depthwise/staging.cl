/*
 * Bringing a run into local memory, in two halves like FETCH_RUN and STAGE_RUN. Where copies run in
 * the background, they spare the registers that would hold the run, which the filter needs.
 */
#include "arch/async_copy.cl"
#include "window/runs.cl"

#if HAS_ASYNC_COPIES

INLINE void copy_vectors(local uint4 *to, global const uint4 *from, uint count) {
  NO_UNROLL
  for (uint i = LOCAL_ID; i < count; i += GROUP)
    copy_elements(to + i, 0, from + i, 8, true, 8);
  commit_copies();
}

#define BEGIN_STAGING(name, place, count, capacity)                                                \
  run name##_run = split_run(name, count, sizeof(T));                                              \
  T name##_end = name##_run.has_end ? name[name##_run.end] : 0;                                    \
  copy_vectors((local uint4 *)((place) + name##_run.head),                                         \
               (global const uint4 *)(name + name##_run.head), name##_run.vectors)

#define END_STAGING(name, place, capacity)                                                         \
  if (name##_run.has_end)                                                                          \
    (place)[name##_run.end] = name##_end;                                                          \
  await_copies(0)

#else

#define BEGIN_STAGING(name, place, count, capacity) FETCH_RUN(T, name, count, capacity)
#define END_STAGING(name, place, capacity) STAGE_RUN(T, name, place, capacity)

#endif

/*
 * Atomic sums. ADD_ATOMICALLY(space, T, pointer, term) adds to an i32, i64, f32 or f64 in global or
 * local memory. The sum may be read only after a barrier, or by a later kernel.
 */
#include "common/dtypes.cl"

#define ADD_ATOMICALLY(space, T, pointer, term) JOIN(add_##space##_, T)(pointer, term)

/* Each half is atomic on its own, and whoever wraps the low one carries into the high one. */
#define DEFINE_INTEGER_ADDS(space)                                                                 \
  INLINE void add_##space##_i32(space int *sum, int term) {                                        \
    atomic_add(sum, term);                                                                         \
  }                                                                                                \
  INLINE void add_##space##_i64(space long *sum, long term) {                                      \
    uint2 halves = as_uint2(term);                                                                 \
    uint before = atomic_add((space uint *)sum, halves.x);                                         \
    atomic_add((space uint *)sum + 1, halves.y + (before + halves.x < before));                    \
  }

#define DEFINE_SWAPPING_ADD(space, T, real, bits, compare_and_swap)                                \
  INLINE void add_##space##_##T(space real *sum, real term) {                                      \
    bits expected, found = 0;                                                                      \
    do {                                                                                           \
      expected = found;                                                                            \
      found =                                                                                      \
          compare_and_swap((space bits *)sum, expected, as_##bits(as_##real(expected) + term));    \
    } while (found != expected);                                                                   \
  }

DEFINE_INTEGER_ADDS(global)
DEFINE_INTEGER_ADDS(local)
DEFINE_SWAPPING_ADD(local, f32, float, uint, atomic_cmpxchg)

#if HAS_PTX
INLINE void add_global_f32(global float *sum, float term) {
  __asm__ volatile("red.global.add.f32 [%0], %1;" : : "l"(sum), "f"(term) : "memory");
}
#else
DEFINE_SWAPPING_ADD(global, f32, float, uint, atomic_cmpxchg)
#endif

/* Without this extension, which Mesa lacks, the host sorts the terms of f64 sums instead. */
#if HAS_FP64 && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
DEFINE_SWAPPING_ADD(global, f64, double, ulong, atom_cmpxchg)
DEFINE_SWAPPING_ADD(local, f64, double, ulong, atom_cmpxchg)
#endif

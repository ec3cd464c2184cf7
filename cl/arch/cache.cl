/* Loads that can tell the cache that their data is needed no more, so that it keeps other data. */
#include "common/vectors.cl"

#if HAS_PTX

/* As load_words, for 2 to 16 bytes that the kernel does not write. `last` is the same in a group.
 */
INLINE void load_words_hinted(uint *words, global const void *from, int bytes, bool last) {
  ulong drop, keep;
  __asm__("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(drop));
  __asm__("createpolicy.fractional.L2::evict_normal.b64 %0, 1.0;" : "=l"(keep));
  ulong policy = last ? drop : keep;
  if (bytes == 2)
    __asm__("ld.global.L2::cache_hint.u16 %0, [%1], %2;" : "=r"(words[0]) : "l"(from), "l"(policy));
  if (bytes == 4)
    __asm__("ld.global.L2::cache_hint.u32 %0, [%1], %2;" : "=r"(words[0]) : "l"(from), "l"(policy));
  if (bytes == 8)
    __asm__("ld.global.L2::cache_hint.v2.u32 {%0, %1}, [%2], %3;"
            : "=r"(words[0]), "=r"(words[1])
            : "l"(from), "l"(policy));
  if (bytes == 16)
    __asm__("ld.global.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
            : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
            : "l"(from), "l"(policy));
}

#else

INLINE void load_words_hinted(uint *words, global const void *from, int bytes, bool last) {
  load_words(words, from, bytes);
}

#endif

/*
 * Before release 26.1.6, Mesa's compiler does not count the copy of a struct as a read. So it drops
 * a store to a member if another follows in the same basic block, though a copy lies between them.
 * An unrolled loop that assigns, passes or returns a struct then keeps only its last turn's values.
 *
 * This begins a new block in each turn of every `for` loop. The branch is never taken and costs no
 * instruction: Mesa finds that out, but only after it has turned the copies into loads and stores.
 */
#if FOR_MESA

static inline __attribute__((always_inline)) bool end_basic_block(void) {
  if (convert_uint_sat(-1))
    mem_fence(CLK_LOCAL_MEM_FENCE);
  return false;
}

/* clang-format off */
#define for(...) for (__VA_ARGS__) if (end_basic_block()) {} else
/* clang-format on */

#endif

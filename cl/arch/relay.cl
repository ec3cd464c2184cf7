/*
 * Handing stages between work-items that fill them and work-items that multiply. A signal is
 * raised once a lap of the ring, and await_signal waits for the lap of that parity.
 *
 * With wgmma the two are different work-items. Elsewhere the whole group does both in turn, which
 * is slow, but lets any device test the kernel.
 */
#include "arch/matrix.cl"

#define HAS_ROLES (TIER == TIER_WGMMA)

#if HAS_ROLES

#define SIGNAL_ASM(instruction, signal, number)                                                    \
  __asm__ volatile(instruction : : "r"(local_address(signal)), "r"(number) : "memory")

INLINE void open_signals(local ulong *filled, local ulong *emptied) {
  SIGNAL_ASM("mbarrier.init.shared.b64 [%0], %1;", filled, GROUP - MULTIPLIERS);
  SIGNAL_ASM("mbarrier.init.shared.b64 [%0], %1;", emptied, MULTIPLIERS / 32);
}

INLINE void await_signal(local ulong *signal, uint parity) {
  SIGNAL_ASM("{.reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; "
             "@!done bra again;}",
             signal, parity);
}

/* Takes effect when this work-item's copies have landed. */
INLINE void raise_filled(local ulong *signal) {
  SIGNAL_ASM("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", signal, 0);
}

INLINE void raise_emptied(local ulong *signal) {
  if (LOCAL_ID % 32 == 0)
    SIGNAL_ASM("mbarrier.arrive.shared.b64 _, [%0];", signal, 0);
}

INLINE void barrier_of_roles(void) {
  __asm__ volatile("bar.sync 2, %0;" : : "n"(GROUP) : "memory");
}

INLINE void barrier_of_multipliers(void) {
  __asm__ volatile("bar.sync 1, %0;" : : "n"(MULTIPLIERS) : "memory");
}

#else

#define open_signals(filled, emptied)
#define await_signal(signal, parity) barrier(CLK_LOCAL_MEM_FENCE)
#define raise_filled(signal)
#define raise_emptied(signal)
#define barrier_of_roles()
#define barrier_of_multipliers() barrier(CLK_LOCAL_MEM_FENCE)

#endif

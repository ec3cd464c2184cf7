/*
 * Warp specialisation: some warps of a group only load (producers), the others only multiply
 * (consumers), and they meet at mbarriers in local memory. An mbarrier completes a phase when a set
 * number of arrivals have come, and mbarrier_wait waits for the phase of that parity.
 *
 * Only wgmma HAS_ROLES. Elsewhere the whole group plays both in turn, and each wait is a barrier,
 * which is slow, but lets any device test the kernel.
 */
#include "arch/matrix.cl"

#define HAS_ROLES (TIER == TIER_WGMMA)

typedef ulong mbarrier;

#if HAS_ROLES

#define MBARRIER_ASM(instruction, at, number)                                                      \
  __asm__ volatile(instruction : : "r"(local_address(at)), "r"(number) : "memory")

INLINE void mbarrier_init(local mbarrier *at, int arrivals) {
  MBARRIER_ASM("mbarrier.init.shared.b64 [%0], %1;", at, arrivals);
}

INLINE void mbarrier_wait(local mbarrier *at, uint phase) {
  MBARRIER_ASM("{.reg .pred done; again: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; "
               "@!done bra again;}",
               at, phase);
}

INLINE void mbarrier_arrive(local mbarrier *at) {
  MBARRIER_ASM("mbarrier.arrive.shared.b64 _, [%0];", at, 0);
}

/* Arrives once this work-item's asynchronous copies have landed. */
INLINE void mbarrier_arrive_after_copies(local mbarrier *at) {
  MBARRIER_ASM("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];", at, 0);
}

INLINE void barrier_of_roles(void) {
  __asm__ volatile("bar.sync 2, %0;" : : "n"(GROUP) : "memory");
}

INLINE void barrier_of_consumers(void) {
  __asm__ volatile("bar.sync 1, %0;" : : "n"(CONSUMERS) : "memory");
}

/*
 * A warpgroup of 128 work-items gives up registers, or takes those that others gave up. The kernel
 * needs RESIDENT_GROUPS, so that it starts with all that there are.
 */
#define shrink_registers(count)                                                                    \
  __asm__ volatile(SM90A("setmaxnreg.dec.sync.aligned.u32 %0;") : : "n"(count))
#define grow_registers(count)                                                                      \
  __asm__ volatile(SM90A("setmaxnreg.inc.sync.aligned.u32 %0;") : : "n"(count))

/*
 * Ping-pong: the consumers' warpgroups start their products in turn, so that one does its other
 * work while the matrix units serve the next. The last one passes the first turn.
 */
INLINE void take_turn(void) {
  if (CONSUMERS > 128)
    __asm__ volatile("bar.sync %0, 256;" : : "r"(3 + warpgroup_number()) : "memory");
}

INLINE void pass_turn(void) {
  uint next = warpgroup_number() + 1;
  if (CONSUMERS > 128)
    __asm__ volatile("bar.arrive %0, 256;"
                     :
                     : "r"(next < CONSUMERS / 128 ? 3 + next : 3)
                     : "memory");
}

#else

#define shrink_registers(count)
#define grow_registers(count)
#define take_turn()
#define pass_turn()
#define mbarrier_init(at, arrivals)
#define mbarrier_wait(at, phase) barrier(CLK_LOCAL_MEM_FENCE)
#define mbarrier_arrive(at)
#define mbarrier_arrive_after_copies(at)
#define barrier_of_roles()
#define barrier_of_consumers() barrier(CLK_LOCAL_MEM_FENCE)

#endif

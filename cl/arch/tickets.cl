/*
 * Letting the last of several work-groups finish their common work, which spares a launch. OpenCL
 * 1.2 cannot order memory between groups, so this exists only where has_tickets says so.
 */
#include "common/base.cl"

/* The kernel parameter that pass_tickets fills: counters that are 0 between kernels. */
#define TICKETS global uint *tickets

#if HAS_PTX

/*
 * Whether the caller is the last of `groups` groups to take this ticket. If so it sees all that the
 * others wrote before they took it. The whole group must call it, and only once.
 */
INLINE bool is_last_group(global uint *ticket, uint groups, local uint *taken) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (LOCAL_ID == 0) {
    uint earlier; /* The last increment wraps round to 0. */
    __asm__ volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;"
                     : "=r"(earlier)
                     : "l"(ticket), "r"(groups - 1)
                     : "memory");
    *taken = earlier + 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  return *taken == groups;
}

#endif

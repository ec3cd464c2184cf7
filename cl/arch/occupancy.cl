/*
 * RESIDENT_GROUPS(n), a statement, holds a kernel to so few registers that n of its groups share a
 * compute unit. Only Hopper heeds it: see src/runtime/compile/retarget.h.
 */
#if HAS_PTX
#define RESIDENT_GROUPS(n) __asm__ volatile("//HEADER .minnctapersm " #n "\n")
#else
#define RESIDENT_GROUPS(n)
#endif

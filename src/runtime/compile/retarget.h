/*
 * The route to Hopper's own instructions. NVIDIA's driver compiles source for sm_90 only, and
 * refuses them. But its program binary is PTX text: a kernel writes them as comments marked
 * "//SM90A ", and the binary, with the marks removed and the target changed to sm_90a, is built
 * again. Likewise one directive, marked "//HEADER ", moves into the kernel's header, which OpenCL C
 * has no other way to reach.
 */
#ifndef RUNTIME_COMPILE_RETARGET_H
#define RUNTIME_COMPILE_RETARGET_H

#include <stdbool.h>

/* Rewrites PTX in place, within its length. False if it has no marks, and so stays as it is. */
bool retarget_ptx(char *ptx);

#endif

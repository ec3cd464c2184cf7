/* Preloaded into a program, this hides every OpenCL platform, whichever loader the machine has. */
#include <CL/cl_ext.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): headers differ. */
cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count) {
  (void)capacity;
  (void)platforms;
  if (count)
    *count = 0;
  return CL_PLATFORM_NOT_FOUND_KHR;
}

/* For headers that both the host and kernels include: integer types that are the same on both. */
#ifndef COMMON_SHARED_H
#define COMMON_SHARED_H

#ifdef __OPENCL_C_VERSION__
#define int32_t int
#define uint32_t uint
#define int64_t long
#define uint64_t ulong
#else
#include <stdint.h>
#endif

#endif

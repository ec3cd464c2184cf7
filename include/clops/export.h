/* Linkage of the public API. */
#ifndef CLOPS_EXPORT_H
#define CLOPS_EXPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CLOPS_LINKAGE extern "C"
#else
#define CLOPS_LINKAGE
#endif

#ifdef __GNUC__
#define CLOPS_API CLOPS_LINKAGE __attribute__((visibility("default")))
#else
#define CLOPS_API CLOPS_LINKAGE
#endif

#endif

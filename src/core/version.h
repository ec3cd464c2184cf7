/* Copying structs that begin with their size, between callers and a library of another version. */
#ifndef CORE_VERSION_H
#define CORE_VERSION_H

#include "core/error.h"

#include <clops/version.h>

/* Fields that the caller lacks read as zero. Fields that we lack must be zero. */
clops_status sized_struct_read(const char *type, void *ours, size_t our_size, const void *theirs);

/* Writes as much as the caller has room for. */
clops_status sized_struct_write(const char *type, const void *ours, size_t our_size, void *theirs);

#endif

/* What a kernel leaves for the host when it meets an index out of range. */
#ifndef COMMON_FAULT_H
#define COMMON_FAULT_H

#include "common/shared.h"

/* The operator's name, in words that are cheap to copy. */
typedef struct fault_origin {
  uint64_t name[8];
} fault_origin;

typedef struct fault_report {
  int32_t raised, padding;
  int64_t index, size;
  fault_origin op;
} fault_report;

#endif

/* Checking indices that come from a tensor. */
#include "common/base.cl"
#include "common/fault.h"

/* The kernel parameters that pass_fault fills. */
#define FAULT global fault_report *fault, fault_origin origin

/* Whether 0 <= index < size. If not, the first such index since the last check is reported. */
#define IN_RANGE(index, size) ((ulong)(long)(index) < (ulong)(size) || (REPORT(index, size), false))
#define REPORT(index, size) report_fault(fault, origin, index, size)

INLINE void report_fault(FAULT, long index, long size) {
  if (atomic_cmpxchg(&fault->raised, 0, 1) != 0)
    return;
  fault->index = index;
  fault->size = size;
  fault->op = origin;
}

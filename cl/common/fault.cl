/* Checking indices, and other elements that only a kernel can see. */
#include "common/base.cl"
#include "common/fault.h"

/* The kernel parameters that pass_fault fills. */
#define FAULT global fault_report *fault, fault_origin origin

/* Whether 0 <= index < size. If not, the first such index since the last check is reported. */
#define IN_RANGE(index, size) (IS_BELOW(index, size) || (REPORT(FAULT_INDEX, index, size), false))

/* One test for two, so that a compiler does not delay the second index's load behind the first's.
 */
#define BOTH_IN_RANGE(a, size_a, b, size_b)                                                        \
  ((IS_BELOW(a, size_a) & IS_BELOW(b, size_b)) ||                                                  \
   (IS_BELOW(a, size_a) ? REPORT(FAULT_INDEX, b, size_b) : REPORT(FAULT_INDEX, a, size_a), false))

#define IS_BELOW(index, size) ((ulong)(long)(index) < (ulong)(size))
#define REPORT(cause, index, size) report_fault(fault, origin, cause, index, size)

INLINE void report_fault(FAULT, int cause, long index, long size) {
  if (atomic_cmpxchg(&fault->raised, 0, 1) != 0)
    return;
  fault->cause = cause;
  fault->index = index;
  fault->size = size;
  fault->op = origin;
}

/* Putting a kernel's report into words. */
#include "runtime/queue/fault.h"

#include "core/error.h"

/* The format's first number is the report's index. */
#define FAULT_FAILURE(report, format, ...)                                                         \
  FAILURE(CLOPS_ERROR_INDEX, "%.*s: " format, (int)sizeof(report)->op.name,                        \
          (const char *)(report)->op.name, (report)->index, __VA_ARGS__)

clops_status fault_failure(const fault_report *report) {
  static const char *const flaws[] = {[FAULT_NAN] = "NaN",
                                      [FAULT_INFINITE] = "infinite",
                                      [FAULT_NEGATIVE] = "negative",
                                      [FAULT_ABOVE_ONE] = "above 1"};
  switch (report->cause) {
  case FAULT_OFFSETS:
    return FAULT_FAILURE(report,
                         "bag %" PRId64 " has bad offsets: they must start at 0, never fall, and "
                         "not pass %" PRId64,
                         report->size);
  case FAULT_NAN:
  case FAULT_INFINITE:
  case FAULT_NEGATIVE:
  case FAULT_ABOVE_ONE:
    return FAULT_FAILURE(report, "element %" PRId64 " of the probabilities is %s",
                         flaws[report->cause]);
  case FAULT_ZERO_SUM:
  case FAULT_INFINITE_SUM:
    return FAULT_FAILURE(report, "row %" PRId64 " of the probabilities adds up to %s",
                         report->cause == FAULT_ZERO_SUM ? "0" : "infinity");
  default:
    return FAULT_FAILURE(report, "index %" PRId64 " is out of range for size %" PRId64,
                         report->size);
  }
}

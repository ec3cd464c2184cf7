/* The error that a kernel's report stands for. */
#ifndef RUNTIME_QUEUE_FAULT_H
#define RUNTIME_QUEUE_FAULT_H

#include "common/fault.h"

#include <clops/status.h>

/* Returns CLOPS_ERROR_INDEX, with a message that names the operator and the cause. */
clops_status fault_failure(const fault_report *report);

#endif

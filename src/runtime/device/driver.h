/* The OpenCL API, and its errors as ours. Only src/runtime includes this. */
#ifndef RUNTIME_DEVICE_DRIVER_H
#define RUNTIME_DEVICE_DRIVER_H

#include "core/error.h"

#include <CL/cl.h>

static inline bool driver_lacked_memory(cl_int code) {
  return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
}

/* The status for what an OpenCL function returned. */
static inline clops_status driver_status(cl_int code, const char *function) {
  if (code == CL_SUCCESS)
    return CLOPS_OK;
  if (driver_lacked_memory(code))
    return FAILURE(CLOPS_ERROR_OUT_OF_MEMORY, "%s ran out of memory (OpenCL error %d)", function,
                   code);
  return FAILURE(CLOPS_ERROR_DRIVER, "%s failed with OpenCL error %d", function, code);
}

#define DRIVER(function, ...) driver_status(function(__VA_ARGS__), #function)

static inline clops_status driver_event_is_done(cl_event event, bool *is_done) {
  cl_int state = CL_QUEUED;
  TRY(DRIVER(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
  *is_done = state == CL_COMPLETE;
  return state < 0 ? driver_status(state, "a queued command") : CLOPS_OK;
}

#endif

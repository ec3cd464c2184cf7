/* The thread's recorder, and what a recording forbids. */
#include "runtime/queue/recorder.h"

#include "runtime/memory/pool.h"

_Thread_local recorder *thread_recorder;

clops_status check_has_memory(const char *name, const clops_buffer *buffer) {
  REQUIRE(buffer->memory || (thread_recorder && thread_recorder->number == buffer->recording),
          "%s is a placeholder, which serves only the recording that made it", name);
  return CLOPS_OK;
}

clops_status check_may_read(const clops_buffer *buffer) {
  if (recorder_of(buffer->context))
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "it must wait for data, so it cannot be recorded");
  return CLOPS_OK;
}

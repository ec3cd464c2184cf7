/* Telling threads apart. */
#include "os/thread.h"

#include <stdatomic.h>

uint64_t os_thread_id(void) {
  static atomic_uint_fast64_t last;
  static _Thread_local uint64_t own;
  if (!own)
    own = atomic_fetch_add(&last, 1) + 1;
  return own;
}

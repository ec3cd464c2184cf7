/* The host's clock. */
#ifndef OS_CLOCK_H
#define OS_CLOCK_H

#include <time.h>

static inline double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline void os_sleep_ms(int count) {
  nanosleep(&(struct timespec){count / 1000, count % 1000 * 1000000L}, NULL);
}

#endif

/* A progress bar on standard error, if that is a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
  size_t total;
  bool on_terminal, is_drawn;
  double started, last_drawn; /* Seconds. */
} progress;

progress progress_start(size_t total);
void progress_show(progress *bar, size_t done, const char *label);

/* Call it before printing anything else. */
void progress_clear(progress *bar);

double progress_seconds(const progress *bar);

#endif

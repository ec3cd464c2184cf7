/* Replaying cases on a context with a tuning of its own. */
#ifndef TESTS_TUNED_REPLAY_H
#define TESTS_TUNED_REPLAY_H

#include "case_files.h"

clops_context *tuned_context(const char *tuning);

/* Rows `first` to `end` of a file, as far as it goes, must all pass. */
void replay_rows(clops_context *context, const char *label, const char *path, size_t first,
                 size_t end);

#endif

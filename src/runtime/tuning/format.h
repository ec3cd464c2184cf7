/*
 * The text of a tuning file. docs/tuning.md describes it, and what later releases must keep. A zero
 * must follow the `size` bytes of a text.
 */
#ifndef RUNTIME_TUNING_FORMAT_H
#define RUNTIME_TUNING_FORMAT_H

#include "core/text.h"
#include "runtime/tuning/tuning.h"

/* Applies all the values that this release can use, and names the rest in `skipped`; or none. */
clops_status tuning_format_read(const char *data, size_t size, device *target, text *skipped);

typedef struct tuning_change {
  const char *name;
  int64_t value;
  bool is_built_in; /* Then it leaves the file, and so follows the values of later releases. */
} tuning_change;

/* The `old` text, which is NULL for a new file, with the changes made. */
clops_status tuning_format_write(const char *old, size_t size, const tuning_change *changes,
                                 size_t count, const clops_device_info *info, text *out);

#endif

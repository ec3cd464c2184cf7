/* The per-thread error message. */
#include "core/error.h"

#include "os/locale.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[ERROR_BYTES];

void error_set(const char *format, ...) {
  os_locale change = os_locale_use_plain();
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  os_locale_restore(change);
}

void error_add_context(const char *context) {
  char cause[sizeof message];
  memcpy(cause, message, sizeof message);
  error_set("%s: %s", context, cause);
}

const char *ints_format(ints_text *room, const int64_t *data, size_t count) {
  enum { MOST_SHOWN = 8 }; /* Of at most 22 characters each. */
  char *end = room->text;
  *end++ = '[';
  for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
    end += snprintf(end, 23, "%s%" PRId64, i ? ", " : "", data[i]);
  snprintf(end, sizeof ", ...]", "%s", count > MOST_SHOWN ? ", ...]" : "]");
  return room->text;
}

const char *clops_last_error(void) {
  return message;
}

const char *clops_status_name(clops_status status) {
  switch (status) {
  case CLOPS_OK: return "ok";
  case CLOPS_ERROR_ARGUMENT: return "bad argument";
  case CLOPS_ERROR_UNSUPPORTED: return "unsupported";
  case CLOPS_ERROR_NO_DEVICE: return "no device";
  case CLOPS_ERROR_OUT_OF_MEMORY: return "out of memory";
  case CLOPS_ERROR_DRIVER: return "driver error";
  case CLOPS_ERROR_BUILD: return "build error";
  case CLOPS_ERROR_INDEX: return "index out of range";
  case CLOPS_ERROR_FILE: return "file error";
  }
  return "unknown status";
}

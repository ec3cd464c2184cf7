/* Exit statuses, and the message that explains one. */
#include "cli/complain.h"

#include <stdarg.h>
#include <stdio.h>

int complain(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)fputs("clops: ", stderr);
  (void)vfprintf(stderr, format, arguments);
  (void)fputs("\n", stderr);
  va_end(arguments);
  return EXIT_BAD_INPUT;
}

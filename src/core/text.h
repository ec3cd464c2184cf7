/* A string that grows. It starts zeroed; running out of memory is checked once, at the end. */
#ifndef CORE_TEXT_H
#define CORE_TEXT_H

#include "core/error.h"

typedef struct text {
  char *data; /* Ends in a zero. The owner frees it. */
  size_t length, capacity;
  bool failed;
} text;

PRINTF_LIKE(2) void text_add(text *string, const char *format, ...);

#endif

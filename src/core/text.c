/* A string that grows. */
#include "core/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool make_room(text *string, size_t added) {
  if (string->length + added < string->capacity)
    return true;
  size_t capacity = 2 * (string->length + added) + 64;
  char *data = realloc(string->data, capacity);
  if (!data)
    return false;
  string->data = data;
  string->capacity = capacity;
  return true;
}

void text_add(text *string, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int added = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  if (string->failed || added < 0 || !make_room(string, (size_t)added)) {
    string->failed = true;
    return;
  }
  va_start(arguments, format);
  vsnprintf(string->data + string->length, (size_t)added + 1, format, arguments);
  va_end(arguments);
  string->length += (size_t)added;
}

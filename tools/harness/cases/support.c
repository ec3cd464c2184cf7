/* What every tool needs: error messages, memory that is always there, and growing text. */
#include "cases/support.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool problem_set(problem *why, const char *format, ...) {
  problem next;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(next.text, sizeof next.text, format, arguments);
  va_end(arguments);
  *why = next;
  return false;
}

static void *or_exit(void *memory) {
  if (!memory) {
    (void)fputs("clops: out of host memory\n", stderr);
    exit(EXIT_FAILURE);
  }
  return memory;
}

void *allocate(size_t count, size_t size) {
  return or_exit(calloc(count ? count : 1, size ? size : 1));
}

void *copy_memory(const void *from, size_t count, size_t size) {
  void *copy = allocate(count, size);
  return count ? memcpy(copy, from, count * size) : copy;
}

char *copy_substring(const char *from, size_t length) {
  return memcpy(allocate(length + 1, 1), from, length);
}

char *copy_string(const char *from) {
  return copy_substring(from, strlen(from));
}

void *grow_array(void *array, size_t *capacity, size_t needed, size_t size) {
  if (needed <= *capacity)
    return array;
  *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
  return or_exit(*capacity > SIZE_MAX / size ? NULL : realloc(array, *capacity * size));
}

/* Lengthens the text, and returns where the new bytes go. */
static char *text_extend(text_buffer *text, size_t length) {
  text->data = grow_array(text->data, &text->capacity, text->length + length + 1, 1);
  text->length += length;
  text->data[text->length] = '\0';
  return text->data + text->length - length;
}

void text_append(text_buffer *text, const char *bytes, size_t length) {
  memcpy(text_extend(text, length), bytes, length);
}

void text_printf(text_buffer *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int measured = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  size_t length = measured > 0 ? (size_t)measured : 0;
  va_start(arguments, format);
  (void)vsnprintf(text_extend(text, length), length + 1, format, arguments);
  va_end(arguments);
}

void text_real(text_buffer *text, double value, int digits) {
  char printed[64];
  (void)snprintf(printed, sizeof printed, "%.*g", digits, value);
  size_t whole = strspn(printed, "-0123456789");
  text_append(text, printed, whole);
  const char *rest = printed + whole;
  if (*rest == 'e')
    text_printf(text, "%s", rest);
  else /* Whatever the locale's decimal mark is, ours is a point. */
    text_printf(text, ".%s", *rest ? rest + strcspn(rest, "0123456789") : "0");
}

bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), tail = strlen(suffix);
  return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

/* A strict reader of JSON that allocates nothing: a value is a stretch of the document's text. */
#ifndef RUNTIME_TUNING_JSON_H
#define RUNTIME_TUNING_JSON_H

#include "core/text.h"

typedef struct json {
  const char *start, *end;
} json;

/* For printf's "%.*s". */
#define JSON_TEXT(value) (int)((value).end - (value).start), (value).start

/* Checks a whole document, and gives its value. The rest take only values that come from here. */
clops_status json_check(const char *data, size_t size, json *value);

bool json_is_object(json value);

/* Takes the next member off `rest`, which starts as an object. The name comes without quotes. */
bool json_next_member(json *rest, json *name, json *value);

/* Compares the text as it is written. */
bool json_equals(json value, const char *written);

/* False unless it is written as a whole number. One that is too large saturates. */
bool json_integer(json value, int64_t *number);

/* Appends a string in quotes. Bytes that are not printable ASCII become question marks. */
void json_add_string(text *out, const char *string);

#endif

/* The grammar of RFC 8259. Each skip_ function moves past what it names, or stops at the fault. */
#include "runtime/tuning/json.h"

#include <string.h>

enum { MOST_DEPTH = 32 };

#define DIGITS "0123456789"

static bool skip_one_of(json *rest, const char *set) {
  bool found = rest->start < rest->end && *rest->start && strchr(set, *rest->start);
  rest->start += found;
  return found;
}

static bool skip_some_of(json *rest, const char *set) {
  const char *first = rest->start;
  while (skip_one_of(rest, set))
    continue;
  return rest->start > first;
}

static void skip_space(json *rest) {
  skip_some_of(rest, " \t\r\n");
}

static bool skip_word(json *rest, const char *word) {
  size_t length = strlen(word);
  bool found = (size_t)(rest->end - rest->start) >= length && !memcmp(rest->start, word, length);
  rest->start += found ? length : 0;
  return found;
}

static bool skip_mark(json *rest, const char *mark) {
  skip_space(rest);
  return skip_word(rest, mark);
}

static bool skip_escape(json *rest) {
  if (!skip_word(rest, "u"))
    return skip_one_of(rest, "\"\\/bfnrt");
  for (int i = 0; i < 4; i++)
    if (!skip_one_of(rest, DIGITS "abcdefABCDEF"))
      return false;
  return true;
}

static bool skip_string(json *rest) {
  if (!skip_mark(rest, "\""))
    return false;
  while (!skip_word(rest, "\"")) {
    if (rest->start == rest->end || (unsigned char)*rest->start < ' ')
      return false;
    if (*rest->start++ == '\\' && !skip_escape(rest))
      return false;
  }
  return true;
}

static bool skip_number(json *rest) {
  skip_word(rest, "-");
  if (!skip_word(rest, "0") && !skip_some_of(rest, DIGITS))
    return false;
  if (skip_word(rest, ".") && !skip_some_of(rest, DIGITS))
    return false;
  if (!skip_one_of(rest, "eE"))
    return true;
  skip_one_of(rest, "+-");
  return skip_some_of(rest, DIGITS);
}

static bool skip_value(json *rest, int depth) {
  skip_space(rest);
  if (rest->start == rest->end || depth > MOST_DEPTH)
    return false;
  if (*rest->start == '"')
    return skip_string(rest);
  bool is_object = *rest->start == '{';
  if (!skip_one_of(rest, "{["))
    return skip_word(rest, "true") || skip_word(rest, "false") || skip_word(rest, "null") ||
           skip_number(rest);
  const char *closing = is_object ? "}" : "]";
  if (skip_mark(rest, closing))
    return true;
  do {
    if ((is_object && !(skip_string(rest) && skip_mark(rest, ":"))) || !skip_value(rest, depth + 1))
      return false;
  } while (skip_mark(rest, ","));
  return skip_mark(rest, closing);
}

static bool take_value(json *rest, json *value) {
  skip_space(rest);
  value->start = rest->start;
  bool is_whole = skip_value(rest, 0);
  value->end = rest->start;
  return is_whole;
}

clops_status json_check(const char *data, size_t size, json *value) {
  REQUIRE(size > 0, "it is empty");
  json rest = {data, data + size};
  skip_word(&rest, "\xef\xbb\xbf"); /* Some editors write a byte order mark. */
  if (take_value(&rest, value)) {
    skip_space(&rest);
    if (rest.start == rest.end)
      return CLOPS_OK;
  }
  REQUIRE(rest.start < rest.end, "its JSON ends too early");
  size_t line = 1, column = 1;
  for (const char *at = data; at < rest.start; at++) {
    line += *at == '\n';
    column = *at == '\n' ? 1 : column + 1;
  }
  return FAILURE(CLOPS_ERROR_ARGUMENT, "its JSON is malformed at line %zu, column %zu", line,
                 column);
}

bool json_is_object(json value) {
  return skip_word(&value, "{");
}

bool json_next_member(json *rest, json *name, json *value) {
  if (!(skip_mark(rest, "{") || skip_mark(rest, ",")) || skip_mark(rest, "}"))
    return false;
  take_value(rest, name);
  name->start++;
  name->end--;
  return skip_mark(rest, ":") && take_value(rest, value);
}

bool json_equals(json value, const char *written) {
  return skip_word(&value, written) && value.start == value.end;
}

bool json_integer(json value, int64_t *number) {
  int sign = skip_word(&value, "-") ? -1 : 1;
  int64_t size = 0;
  while (skip_one_of(&value, DIGITS)) {
    int digit = value.start[-1] - '0';
    size = size > (INT64_MAX - digit) / 10 ? INT64_MAX : 10 * size + digit;
  }
  *number = sign * size;
  return value.start == value.end;
}

void json_add_string(text *out, const char *string) {
  text_add(out, "\"");
  for (const char *at = string; *at; at++)
    text_add(out, "%s%c", strchr("\"\\", *at) ? "\\" : "", *at >= ' ' && *at <= '~' ? *at : '?');
  text_add(out, "\"");
}

/* Reading and rewriting a tuning file's text. What this release does not know is carried along. */
#include "runtime/tuning/format.h"

#include "core/integers.h"
#include "runtime/tuning/json.h"

#include <clops/version.h>

enum { FORMAT_VERSION = 1 };
#define FORMAT "\"clops-tuning\""

static int count_members(json object, const char *wanted, json *found) {
  int count = 0;
  for (json name, value; json_next_member(&object, &name, &value);)
    if (json_equals(name, wanted) && count++ == 0)
      *found = value;
  return count;
}

static clops_status find_member(json object, const char *name, json *value) {
  int count = count_members(object, name, value);
  REQUIRE(count == 1, "\"%s\" is %s", name, count ? "given twice" : "missing");
  return CLOPS_OK;
}

static clops_status check_values(json values) {
  REQUIRE(json_is_object(values), "\"values\" is not an object");
  for (size_t i = 0; tunable_at(i); i++) {
    const char *name = tunable_at(i)->name;
    json value;
    int64_t number = 0;
    if (count_members(values, name, &value) == 0)
      continue;
    TRY(find_member(values, name, &value));
    REQUIRE(json_integer(value, &number), "\"%s\" is not a whole number", name);
  }
  return CLOPS_OK;
}

static clops_status parse(const char *data, size_t size, json *root, json *values) {
  json format, version;
  int64_t number = 0;
  TRY(json_check(data, size, root));
  REQUIRE(json_is_object(*root) && count_members(*root, "format", &format) == 1 &&
              json_equals(format, FORMAT),
          "it is no tuning file, which has \"format\": " FORMAT);
  TRY(find_member(*root, "format_version", &version));
  REQUIRE(json_integer(version, &number) && number >= 1,
          "\"format_version\" is not a positive whole number");
  if (number > FORMAT_VERSION)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED,
                   "it has format version %" PRId64 ", and libclops %s reads up to %d", number,
                   clops_version(), FORMAT_VERSION);
  TRY(find_member(*root, "values", values));
  return check_values(*values);
}

clops_status tuning_format_read(const char *data, size_t size, device *target, text *skipped) {
  json root, values;
  TRY(parse(data, size, &root, &values));
  for (json name, value; json_next_member(&values, &name, &value);) {
    const tunable *choice = tunable_named(name.start, (size_t)(name.end - name.start));
    const char *separator = skipped->length ? "; " : "";
    int64_t number = 0;
    if (!choice || choice->is_switch || !json_integer(value, &number))
      text_add(skipped, "%sthis release tunes no \"%.*s\"", separator, JSON_TEXT(name));
    else if (tuning_override(target, choice, number) != CLOPS_OK)
      text_add(skipped, "%s%s", separator, clops_last_error());
  }
  return CLOPS_OK;
}

static void write_header(json old, const clops_device_info *info, text *out) {
  const char *const origin[][2] = {{"device", info->name},
                                   {"platform", info->platform},
                                   {"driver", info->driver},
                                   {"libclops", clops_version()}};
  text_add(out, "{\n  \"format\": " FORMAT ",\n  \"format_version\": %d,\n", FORMAT_VERSION);
  for (size_t i = 0; i < COUNT_OF(origin); i++) {
    text_add(out, "  \"%s\": ", origin[i][0]);
    json_add_string(out, origin[i][1]);
    text_add(out, ",\n");
  }
  for (json name, value; json_next_member(&old, &name, &value);) {
    bool is_ours = json_equals(name, "format") || json_equals(name, "format_version") ||
                   json_equals(name, "values");
    for (size_t i = 0; i < COUNT_OF(origin); i++)
      is_ours |= json_equals(name, origin[i][0]);
    if (!is_ours)
      text_add(out, "  \"%.*s\": %.*s,\n", JSON_TEXT(name), JSON_TEXT(value));
  }
}

static void write_values(json old, const tuning_change *changes, size_t count, text *out) {
  int written = 0;
  text_add(out, "  \"values\": {");
  for (json name, value; json_next_member(&old, &name, &value);) {
    bool is_changed = false;
    for (size_t i = 0; i < count; i++)
      is_changed |= json_equals(name, changes[i].name);
    if (!is_changed)
      text_add(out, "%s\n    \"%.*s\": %.*s", written++ ? "," : "", JSON_TEXT(name),
               JSON_TEXT(value));
  }
  for (size_t i = 0; i < count; i++)
    if (!changes[i].is_built_in)
      text_add(out, "%s\n    \"%s\": %" PRId64, written++ ? "," : "", changes[i].name,
               changes[i].value);
  text_add(out, "%s}\n}\n", written ? "\n  " : "");
}

clops_status tuning_format_write(const char *old, size_t size, const tuning_change *changes,
                                 size_t count, const clops_device_info *info, text *out) {
  static const char empty[] = "{}";
  json root = {empty, empty + 2}, values = root;
  if (old)
    TRY(parse(old, size, &root, &values));
  write_header(root, info, out);
  write_values(values, changes, count, out);
  return out->failed ? OUT_OF_HOST_MEMORY() : CLOPS_OK;
}

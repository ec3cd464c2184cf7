/* Reading and rewriting a tuning file's text. What this release does not know is carried along. */
#include "runtime/tuning/format.h"

#include "core/integers.h"
#include "core/json.h"
#include "os/locale.h"

#include <clops/version.h>

#include <float.h>
#include <math.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };
#define FORMAT "clops-tuning"

/* One that is too large for 64 bits saturates. */
static bool read_integer(const cJSON *value, int64_t *number) {
  if (!cJSON_IsNumber(value))
    return false;
  double real = value->valuedouble;
  if (real != trunc(real) || fabs(real) > FLT_MAX) /* cJSON may write a larger one as infinite. */
    return false;
  *number = fabs(real) < 0x1p63 ? (int64_t)real : real < 0 ? -INT64_MAX : INT64_MAX;
  return true;
}

static cJSON *member(const cJSON *object, const char *name) {
  return cJSON_GetObjectItemCaseSensitive(object, name);
}

static clops_status require_once(const cJSON *object, const char *name) {
  const cJSON *first = member(object, name);
  REQUIRE(first, "\"%s\" is missing", name);
  for (const cJSON *later = first->next; later; later = later->next)
    REQUIRE(strcmp(later->string, name) != 0, "\"%s\" is given twice", name);
  return CLOPS_OK;
}

static clops_status check_values(const cJSON *values) {
  REQUIRE(cJSON_IsObject(values), "\"values\" is not an object");
  for (size_t i = 0; tunable_at(i); i++) {
    const char *name = tunable_at(i)->name;
    int64_t number = 0;
    if (!member(values, name))
      continue;
    TRY(require_once(values, name));
    REQUIRE(read_integer(member(values, name), &number), "\"%s\" is not a whole number", name);
  }
  return CLOPS_OK;
}

/* The caller deletes the root, after a failure too. */
static clops_status parse(const char *data, size_t size, cJSON **root) {
  TRY(json_parse(data, size, root));
  const char *format = cJSON_IsObject(*root) ? cJSON_GetStringValue(member(*root, "format")) : NULL;
  REQUIRE(format && strcmp(format, FORMAT) == 0,
          "it is no tuning file, which has \"format\": \"" FORMAT "\"");
  TRY(require_once(*root, "format"));
  TRY(require_once(*root, "format_version"));
  int64_t version = 0;
  REQUIRE(read_integer(member(*root, "format_version"), &version) && version >= 1,
          "\"format_version\" is not a positive whole number");
  if (version > FORMAT_VERSION)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED,
                   "it has format version %" PRId64 ", and libclops %s reads up to %d", version,
                   clops_version(), FORMAT_VERSION);
  TRY(require_once(*root, "values"));
  return check_values(member(*root, "values"));
}

/* The name is quoted as in the file, so that no control character reaches a terminal. */
static void skip_unknown(const char *name, const char *separator, text *skipped) {
  cJSON *string = cJSON_CreateStringReference(name);
  char *quoted = string ? cJSON_PrintUnformatted(string) : NULL;
  if (quoted) {
    text_add(skipped, "%sthis release tunes no %s", separator, quoted);
    cJSON_free(quoted);
  }
  skipped->failed |= !quoted;
  cJSON_Delete(string);
}

static void apply_values(const cJSON *values, device *target, text *skipped) {
  for (const cJSON *value = values->child; value; value = value->next) {
    const tunable *choice = tunable_named(value->string, strlen(value->string));
    const char *separator = skipped->length ? "; " : "";
    int64_t number = 0;
    if (!choice || choice->is_switch || !read_integer(value, &number))
      skip_unknown(value->string, separator, skipped);
    else if (tuning_override(target, choice, number) != CLOPS_OK)
      text_add(skipped, "%s%s", separator, clops_last_error());
  }
}

clops_status tuning_format_read(const char *data, size_t size, device *target, text *skipped) {
  cJSON *root = NULL;
  clops_status status = parse(data, size, &root);
  if (status == CLOPS_OK)
    apply_values(member(root, "values"), target, skipped);
  cJSON_Delete(root);
  return status;
}

static void remove_member(cJSON *object, const char *name) {
  while (member(object, name))
    cJSON_DeleteItemFromObjectCaseSensitive(object, name);
}

/* Like all that follow, it fails only for lack of memory. */
static bool set_origin(cJSON *root, const clops_device_info *info) {
  const char *const origin[][2] = {{"device", info->name},
                                   {"platform", info->platform},
                                   {"driver", info->driver},
                                   {"libclops", clops_version()}};
  for (size_t i = 0; i < COUNT_OF(origin); i++) {
    remove_member(root, origin[i][0]);
    if (!cJSON_AddStringToObject(root, origin[i][0], origin[i][1]))
      return false;
  }
  /* The values come last. An item that moves keeps its name. */
  cJSON_AddItemToArray(root, cJSON_DetachItemFromObjectCaseSensitive(root, "values"));
  return true;
}

static bool change_values(cJSON *values, const tuning_change *changes, size_t count) {
  for (const tuning_change *change = changes; change < changes + count; change++) {
    remove_member(values, change->name);
    if (!change->is_built_in &&
        !cJSON_AddNumberToObject(values, change->name, (double)change->value))
      return false;
  }
  return true;
}

static bool print(const cJSON *root, text *out) {
  os_locale change = os_locale_use_plain();
  char *printed = cJSON_Print(root);
  os_locale_restore(change);
  if (!printed)
    return false;
  text_add(out, "%s\n", printed);
  cJSON_free(printed);
  return !out->failed;
}

clops_status tuning_format_write(const char *old, size_t size, const tuning_change *changes,
                                 size_t count, const clops_device_info *info, text *out) {
  static const char empty[] = "{\"format\": \"" FORMAT "\", \"format_version\": 1, \"values\": {}}";
  cJSON *root = NULL;
  clops_status status = old ? parse(old, size, &root) : parse(empty, strlen(empty), &root);
  if (status == CLOPS_OK &&
      !(set_origin(root, info) && change_values(member(root, "values"), changes, count) &&
        print(root, out)))
    status = OUT_OF_HOST_MEMORY();
  cJSON_Delete(root);
  return status;
}

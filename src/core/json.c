/* Parsing JSON. */
#include "core/json.h"

#include "os/locale.h"

#include <errno.h>

static clops_status report_fault(const char *data, const char *fault) {
  size_t line = 1, column = 1;
  for (const char *at = data; at < fault; at++) {
    line += *at == '\n';
    column = *at == '\n' ? 1 : column + 1;
  }
  return FAILURE(CLOPS_ERROR_ARGUMENT, "its JSON is malformed at line %zu, column %zu", line,
                 column);
}

clops_status json_parse(const char *data, size_t size, cJSON **root) {
  REQUIRE(size > 0, "it is empty");
  const char *end = data;
  os_locale change = os_locale_use_plain();
  errno = 0;
  *root = cJSON_ParseWithOpts(data, &end, true);
  bool lacks_memory = !*root && errno == ENOMEM;
  os_locale_restore(change);
  if (lacks_memory)
    return OUT_OF_HOST_MEMORY();
  if (end < data + size)
    return report_fault(data, end);
  REQUIRE(*root, "its JSON ends too early");
  return CLOPS_OK;
}

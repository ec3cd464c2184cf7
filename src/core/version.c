/* The version, and structs that callers may know in an older or a newer size. */
#include "core/version.h"

#include <string.h>

#define TEXT_OF(number) #number
#define DOTTED(major, minor, patch) TEXT_OF(major) "." TEXT_OF(minor) "." TEXT_OF(patch)

const char *clops_version(void) {
  return DOTTED(CLOPS_VERSION_MAJOR, CLOPS_VERSION_MINOR, CLOPS_VERSION_PATCH);
}

static clops_status stated_size(const char *type, const void *theirs, size_t *size) {
  enum { MOST_PLAUSIBLE = 1 << 16 };
  REQUIRE(theirs, "the %s is NULL", type);
  memcpy(size, theirs, sizeof *size);
  REQUIRE(*size >= sizeof *size && *size <= MOST_PLAUSIBLE && *size % sizeof *size == 0,
          "%s.size is %zu: set it to sizeof(%s)", type, *size, type);
  return CLOPS_OK;
}

clops_status sized_struct_read(const char *type, void *ours, size_t our_size, const void *theirs) {
  size_t size = 0;
  TRY(stated_size(type, theirs, &size));
  for (size_t i = our_size; i < size; i++)
    if (((const char *)theirs)[i])
      return FAILURE(CLOPS_ERROR_UNSUPPORTED, "%s sets a field that libclops %s does not know",
                     type, clops_version());
  memset(ours, 0, our_size);
  memcpy(ours, theirs, size < our_size ? size : our_size);
  return CLOPS_OK;
}

clops_status sized_struct_write(const char *type, const void *ours, size_t our_size, void *theirs) {
  size_t size = 0;
  TRY(stated_size(type, theirs, &size));
  memset(theirs, 0, size);
  memcpy(theirs, ours, size < our_size ? size : our_size);
  memcpy(theirs, &size, sizeof size);
  return CLOPS_OK;
}

/* Shared libraries. */
#ifndef OS_LIBRARY_H
#define OS_LIBRARY_H

#include <dlfcn.h>
#include <stdbool.h>

static inline bool os_library_is_installed(const char *name) {
  void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
  if (library)
    dlclose(library);
  return library;
}

#endif

/* The library's version. */
#ifndef CLOPS_VERSION_H
#define CLOPS_VERSION_H

#include <clops/export.h>

#define CLOPS_VERSION_MAJOR 1
#define CLOPS_VERSION_MINOR 1
#define CLOPS_VERSION_PATCH 0

/** The version of the library that is running, as "major.minor.patch". */
CLOPS_API const char *clops_version(void);

#endif

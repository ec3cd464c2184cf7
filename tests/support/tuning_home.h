/* A temporary folder for the test device's tuning file. */
#ifndef TESTS_TUNING_HOME_H
#define TESTS_TUNING_HOME_H

#include "scratch.h"

#include <clops/clops.h>

#define HEAD "{\"format\": \"clops-tuning\", \"format_version\": 1, "
#define WITH_VALUES(values) HEAD "\"values\": {" values "}}"

typedef struct home {
  scratch folder;
  const char *path; /* Of the device's file. */
} home;

/* With NULL the file does not exist. */
home make_home(const char *contents);

clops_context *open_in(const home *place, uint64_t flags, const char *settings);
clops_context *open_for_tuning(const home *place);

/* Valid until the next call of either. The second leaves out the spaces of a JSON file. */
const char *contents_of(const char *path);
const char *compact_contents_of(const char *path);

#endif

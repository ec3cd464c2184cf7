/* Parsing JSON, with messages that say where it is malformed. */
#ifndef CORE_JSON_H
#define CORE_JSON_H

#include "core/error.h"

#include <cjson/cJSON.h>

/* A zero must follow the data. The caller deletes the root, after a failure too. */
clops_status json_parse(const char *data, size_t size, cJSON **root);

#endif

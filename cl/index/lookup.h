/* A dimension of a table whose coordinate comes from a tensor of indices. */
#ifndef INDEX_LOOKUP_H
#define INDEX_LOOKUP_H

#include "common/shared.h"

typedef struct looked_up {
  int64_t size, stride;
  int64_t lowest; /* 0, or -size where indices may count from the end. */
} looked_up;

#endif

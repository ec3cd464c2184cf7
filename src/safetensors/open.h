/* An open model: its shards, and which of them holds each tensor. */
#ifndef SAFETENSORS_OPEN_H
#define SAFETENSORS_OPEN_H

#include "os/file.h"
#include "safetensors/header.h"

#include <clops/safetensors.h>

enum { MOST_SHARDS = 512 }; /* They stay open, and a process may often have only 1,024 files. */

typedef struct shard {
  char *path;
  os_reader reader;
  uint64_t data_begin;
  file_header header;
} shard;

typedef struct placed_tensor {
  stored_tensor stored;
  const shard *home;
} placed_tensor;

struct clops_safetensors {
  shard shards[MOST_SHARDS];
  size_t shard_count;
  placed_tensor *tensors; /* By name. */
  size_t count;
};

/* NULL if there is none. */
const placed_tensor *find_tensor(const clops_safetensors *file, const char *name);

/* Puts the path before the message of a failure. */
clops_status about_file(const char *path, clops_status status);

#endif

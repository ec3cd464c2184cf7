/* Program binaries on disk. Nothing here fails: trouble only means that an entry is missing. */
#ifndef RUNTIME_COMPILE_DISK_CACHE_H
#define RUNTIME_COMPILE_DISK_CACHE_H

#include "os/file.h"

typedef struct disk_cache {
  char folder[1024]; /* Empty if the cache is off. */
  uint64_t limit;
} disk_cache;

typedef struct cache_key {
  uint64_t words[2];
} cache_key;

/* NULL and 0 choose the defaults. */
void disk_cache_open(disk_cache *cache, const char *folder, uint64_t limit);

/* The key of all these texts together. */
cache_key cache_key_of(const char *const *texts, size_t count);

/* A whole, undamaged entry, which the caller frees, or NULL. */
unsigned char *disk_cache_load(const disk_cache *cache, cache_key key, size_t *size);

/* Stores an entry atomically, and drops the least recently used ones that exceed the limit. */
void disk_cache_store(const disk_cache *cache, cache_key key, const unsigned char *data,
                      size_t size);

/*
 * Claims the making of an entry. That fails if it exists, if it could not be stored, or if
 * somebody else has the claim. A claim ends with its process at the latest.
 */
bool disk_cache_claim(const disk_cache *cache, cache_key key, os_file_lock *claim);
void disk_cache_end_claim(const disk_cache *cache, cache_key key, os_file_lock claim);

#endif

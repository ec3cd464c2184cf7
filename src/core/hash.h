/* A hash for tables, cache keys and checksums. It guards against accidents, not adversaries. */
#ifndef CORE_HASH_H
#define CORE_HASH_H

#include <stdint.h>
#include <string.h>

static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ hash >> 29;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size) {
  const char *bytes = data;
  uint64_t word = 0;
  hash = hash_word(hash, size);
  for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
    memcpy(&word, bytes, sizeof word);
    hash = hash_word(hash_word(hash, word), 1);
  }
  word = 0;
  memcpy(&word, bytes, size);
  return hash_word(hash_word(hash, word), 1);
}

#endif

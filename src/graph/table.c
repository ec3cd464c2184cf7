/* Open addressing, in a table that is at most half full. */
#include "graph/table.h"

#include "core/error.h"
#include "core/integers.h"

#include <stdlib.h>
#include <string.h>

static struct table_entry *place_of(const table *all, const void *key) {
  size_t at = (size_t)((uint64_t)(uintptr_t)key * 0x9e3779b97f4a7c15U >> 32);
  while (all->entries[at &= all->capacity - 1].key && all->entries[at].key != key)
    at++;
  return &all->entries[at];
}

clops_status table_reserve(table *all, size_t more) {
  if (2 * (all->count + more) <= all->capacity)
    return CLOPS_OK;
  table grown = {.capacity = (size_t)power_of_two_above(2 * (int64_t)(all->count + more))};
  grown.entries = calloc(grown.capacity, sizeof *grown.entries);
  if (!grown.entries)
    return OUT_OF_HOST_MEMORY();
  for (size_t i = 0; i < all->capacity; i++)
    if (all->entries[i].key)
      table_put(&grown, all->entries[i].key, all->entries[i].content);
  free(all->entries);
  *all = grown;
  return CLOPS_OK;
}

void *table_get(const table *all, const void *key) {
  return all->count ? place_of(all, key)->content : NULL;
}

void table_put(table *all, const void *key, void *content) {
  *place_of(all, key) = (struct table_entry){key, content};
  all->count++;
}

void table_clear(table *all) {
  if (all->count)
    memset(all->entries, 0, all->capacity * sizeof *all->entries);
  all->count = 0;
}

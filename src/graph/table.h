/* A hash table from addresses to pointers. It starts zeroed. */
#ifndef GRAPH_TABLE_H
#define GRAPH_TABLE_H

#include <clops/status.h>

#include <stddef.h>

typedef struct table {
  struct table_entry {
    const void *key;
    void *content;
  } * entries; /* The owner frees them. */
  size_t count, capacity;
} table;

/* Makes sure that `more` keys can be added. */
clops_status table_reserve(table *all, size_t more);

/* NULL if the key is not there. */
void *table_get(const table *all, const void *key);

/* For a new key, for which there is room. */
void table_put(table *all, const void *key, void *content);

void table_clear(table *all);

#endif

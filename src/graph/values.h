/* Values: the buffers of a graph, as it knows them before a replay gives them memory. */
#ifndef GRAPH_VALUES_H
#define GRAPH_VALUES_H

#include "core/layout.h"
#include "graph/table.h"
#include "runtime/memory/pool.h"

typedef enum value_kind {
  VALUE_TEMPORARY, /* A placeholder. It may be an output. */
  VALUE_INPUT,
  VALUE_HELD /* A buffer from outside, which never changes. An input may lie in it. */
} value_kind;

typedef struct graph_value {
  clops_buffer stand_in; /* For the engines. It has a size, but neither context nor memory. */
  value_kind kind;
  clops_buffer *recorded;     /* A reference. Only a held value keeps it after the recording. */
  struct graph_value *family; /* The first of those that share its storage, as sub-buffers may. */
  struct graph_value *next;
  const struct port *inputs; /* Those that lie in it. */
  bool is_output, is_written;

  /* Each pass sets what it needs of these. */
  struct graph_value *version;
  int readers, writers, launch_readers;
  bool is_marked;
  uint64_t read_stamp, write_stamp;

  size_t last_launch;  /* That uses it, counted from 1. */
  clops_buffer *bound; /* A reference, during a replay. */
} graph_value;

/* An input or output. One without elements has no value. */
typedef struct port {
  clops_tensor layout;
  graph_value *memory;
  const struct port *next_input; /* Of the same value. */
} port;

typedef struct value_set {
  graph_value *first;
  table known; /* By buffer, and by storage. */
} value_set;

/* Finds or makes the value of a buffer, which may also be a stand-in. */
clops_status value_of(value_set *all, clops_buffer *buffer, graph_value **found);

clops_status new_temporary(value_set *all, size_t size, graph_value **made);

/* Holds on to an input's buffer if this tensor of it lies in no input, and so cannot move. */
void note_reach(const value_set *all, const clops_tensor *tensor);

/* Lets go of all buffers but the held ones. */
void values_end_recording(value_set *all);

void values_free(value_set *all);

/* Whether only the graph's own work can see it. */
static inline bool is_private(const graph_value *memory) {
  return memory->kind == VALUE_TEMPORARY && !memory->is_output;
}

/* Whether a view, which does not overlap itself, has all of a value's bytes. */
static inline bool covers(const clops_tensor *view, const graph_value *memory) {
  return (size_t)element_count(view) * clops_dtype_size(view->dtype) == memory->stand_in.size;
}

#endif

/* The bag engine: sums over bags of a table's rows, and their gradients. All repeat bit for bit. */
#ifndef ENGINES_BAG_H
#define ENGINES_BAG_H

#include "runtime/call/call.h"

/* ATen's numbers. */
typedef enum bag_mode { BAG_SUM, BAG_MEAN, BAG_MAX } bag_mode;

/* Entries, each of which names a row of a table. Tensors of integers have one dtype. */
typedef struct bag_entries {
  const clops_tensor *table; /* A matrix. */
  const clops_tensor *indices;
  int64_t padding; /* Entries with this index do not count. */
} bag_entries;

typedef struct bag_sums {
  bag_entries entries;
  bag_mode mode;
  const clops_tensor *offsets; /* Where bags begin. Without a next one a bag takes the rest. */
  const clops_tensor *out;     /* A row for each bag. */
  /* The others may be NULL. */
  const clops_tensor *weights, *bag_of; /* For each entry: its factor, and its bag as a result. */
  const clops_tensor *sizes;            /* Each bag's entries that count. */
  const clops_tensor *winners;          /* For BAG_MAX: the row of each maximum, or -1. */
} bag_sums;

clops_status bag_sum(op_call *call, const bag_sums *job);

/* out[i] = table[indices[i]] . grad[bag_of[i]] */
clops_status bag_dot(op_call *call, const bag_entries *entries, const clops_tensor *grad,
                     const clops_tensor *bag_of, const clops_tensor *out);

/*
 * For each of `rows` rows, the bag of the row-major positions where `indices` names it, unless it
 * is `padding`. Both results are temporaries, and `offsets` also has the end of the last bag.
 */
clops_status bag_invert(op_call *call, const clops_tensor *indices, int64_t rows, int64_t padding,
                        clops_tensor *positions, clops_tensor *offsets);

#endif

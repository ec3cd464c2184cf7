/* The list engine: one operation on many tensors of floats, with dozens of them to a launch. */
#ifndef ENGINES_LISTS_H
#define ENGINES_LISTS_H

#include "runtime/call/call.h"

enum { LIST_INPUTS = 3 };

/* The tensors at one place of the lists make an entry, and have one shape and dtype. */
typedef struct list_job {
  /* As for the map engine. The inputs take the first letters, and the number the next. */
  const char *expression;
  size_t count;
  const clops_tensor *inputs[LIST_INPUTS]; /* The first NULL ends them. */
  const clops_tensor *out;                 /* It may be the first of them. */
  /* The number: a float tensor without dimensions, or one for each entry, or one for all. */
  const clops_tensor *factor;
  const double *numbers;
  double number;
  /* Optional: an f32 that becomes 1 if an element of the first input is not finite. */
  const clops_tensor *non_finite;
} list_job;

clops_status lists_map(op_call *call, const list_job *job);

/* The Euclidean norm of each tensor, into a result of its dtype and of one element. */
clops_status lists_norms(op_call *call, clops_tensors list, const clops_tensor *norms);

#endif

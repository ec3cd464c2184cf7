/* The rotary engine: turning pairs of elements by the angles of their tokens. */
#ifndef ENGINES_ROTARY_H
#define ENGINES_ROTARY_H

#include "runtime/call/call.h"

/* Checked tensors of any layout. All but the positions have one dtype. */
typedef struct rotation {
  clops_tensor x, out;           /* [batch, token, head, column]. They may be the same view. */
  clops_tensor cosines, sines;   /* [batch, token, pair], or with positions [row, pair]. */
  const clops_tensor *positions; /* [batch, token], or NULL. */
  bool interleaved;
} rotation;

/* The columns after the pairs are copied. */
clops_status rotary_run(op_call *call, const rotation *job);

#endif

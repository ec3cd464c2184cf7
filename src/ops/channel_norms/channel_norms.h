/* What batch and group norm check and settle alike. */
#ifndef OPS_CHANNEL_NORMS_H
#define OPS_CHANNEL_NORMS_H

#include "engines/channels/channels.h"

/* Two optional tensors of one shape and dtype, such as a weight and a bias. */
typedef struct tensor_pair {
  const char *names[2];
  const clops_tensor *tensors[2];
} tensor_pair;

#define PAIR(first, second) ((tensor_pair){{#first, #second}, {first, second}})

/* Their dtype must be the input's, or the one that the input is computed in. */
clops_status check_pair(const clops_tensor *input, tensor_pair pair, clops_ints shape);

/* Settles the three slots that the mask asks for, and sets the other pointers to NULL. */
clops_status settle_gradients(op_call *call, clops_ints mask, clops_tensor input_layout,
                              clops_tensor parameter_layout, clops_tensor **slots);

#endif

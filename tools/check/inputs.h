/* A case's arguments on the device: `data=` where it is given, else seeded and valid contents. */
#ifndef CHECK_INPUTS_H
#define CHECK_INPUTS_H

#include "check/harness.h"

typedef struct call_inputs {
  clops_value *values; /* For clops_call, in the operator's order. They borrow from the case. */
  size_t count;
  clops_tensor *tensors; /* All that the values point to, in order. */
  size_t tensor_count;
} call_inputs;

/* Arguments whose tensors have no buffers, for a shape query or clops_prepare. */
void call_inputs_describe(const case_arguments *bound, call_inputs *inputs);

/* Arguments with their contents. Free them after a failure too. */
bool call_inputs_create(harness *tools, const clops_operator *op, const case_arguments *bound,
                        call_inputs *inputs, problem *why);

void call_inputs_free(call_inputs *inputs);

#endif

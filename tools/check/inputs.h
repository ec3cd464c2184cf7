/* A case's arguments on the device: `data=` where it is given, else seeded and valid contents. */
#ifndef CHECK_INPUTS_H
#define CHECK_INPUTS_H

#include "check/harness.h"
#include "reference/host_tensor.h"

/* Gives buffers and contents to the tensors of `call`, which case_call_make made of `bound`. */
bool fill_inputs(harness *tools, const clops_operator *op, const case_arguments *bound,
                 case_call *call, problem *why);

/* Makes the device's copy of one tensor, with `guard` bytes of poison on both sides. */
bool place_input(harness *tools, const host_tensor *from, size_t guard, clops_tensor *to,
                 problem *why);

#endif

/* A case's tensors on the device: `data=` where it is given, else seeded and valid contents. */
#ifndef CHECK_INPUTS_H
#define CHECK_INPUTS_H

#include "check/harness.h"
#include "reference/call.h"

/* Gives buffers and contents to the tensors of `call`, which case_call_make made of `bound`. */
bool fill_inputs(harness *tools, const clops_operator *op, const case_arguments *bound,
                 case_call *call, problem *why);

/* Its first half: a reference's call whose tensors follow the operator's rules. Free it. */
void plan_inputs(reference_call *planned, const clops_operator *op, const case_arguments *bound);

/* Its second half, with `guard` bytes of poison on both sides of each. */
bool place_inputs(harness *tools, const reference_call *from, size_t guard, case_call *call,
                  problem *why);

/* Gives a buffer to a layout, with `guard` bytes on both sides, and fills all with `pattern`. */
bool place_output(harness *tools, size_t guard, uint64_t pattern, clops_tensor *tensor,
                  problem *why);

/* Eight bytes of poison: a NaN that no arithmetic makes, or an unlikely integer. */
uint64_t poison_of(clops_dtype dtype);

/* Repeats eight bytes over a range whose ends are multiples of CHUNK_BYTES. */
bool fill_pattern(harness *tools, clops_buffer *buffer, uint64_t offset, uint64_t size,
                  uint64_t pattern, problem *why);

#endif

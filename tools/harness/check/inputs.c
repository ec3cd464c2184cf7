/* Makes a case's tensors on the device. */
#include "check/inputs.h"

#include "check/kernel_types.h"

uint64_t poison_of(clops_dtype dtype) {
  return holds_integers(dtype) ? 0xa5a5a5a5a5a5a5a5U : 0xfff5fff5fff5fff5U;
}

bool fill_pattern(harness *tools, clops_buffer *buffer, uint64_t offset, uint64_t size,
                  uint64_t pattern, problem *why) {
  uint64_t first = offset / CHUNK_BYTES, count = size / CHUNK_BYTES;
  harness_argument arguments[] = {
      BY_BUFFER(buffer), BY_VALUE(first), BY_VALUE(count), BY_VALUE(pattern), {0}};
  return harness_launch(tools, KERNEL_FILL, count, arguments, NULL, why);
}

static uint64_t whole_chunks(uint64_t bytes) {
  return (bytes + CHUNK_BYTES - 1) / CHUNK_BYTES * CHUNK_BYTES;
}

static bool attach_buffer(harness *tools, uint64_t bytes, size_t guard, clops_tensor *tensor,
                          problem *why) {
  tensor->offset += (int64_t)(guard / clops_dtype_size(tensor->dtype));
  return !clops_buffer_create(harness_context(tools), bytes + 2 * guard, &tensor->buffer) ||
         problem_set(why, "%s", clops_last_error());
}

bool place_output(harness *tools, size_t guard, uint64_t pattern, clops_tensor *tensor,
                  problem *why) {
  uint64_t bytes = whole_chunks(case_storage_bytes(tensor));
  return attach_buffer(tools, bytes, guard, tensor, why) &&
         fill_pattern(tools, tensor->buffer, 0, bytes + 2 * guard, pattern, why);
}

static int32_t format_of(clops_dtype dtype) {
  switch (part_dtype(dtype)) {
  case CLOPS_I16: return FORMAT_16_BITS;
  case CLOPS_I32: return FORMAT_32_BITS;
  case CLOPS_I64: return FORMAT_64_BITS;
  case CLOPS_F16: return FORMAT_F16;
  case CLOPS_BF16: return FORMAT_BF16;
  case CLOPS_F32: return FORMAT_F32;
  case CLOPS_F64: return FORMAT_F64;
  default: return FORMAT_8_BITS;
  }
}

static bool generate(harness *tools, const host_tensor *from, clops_buffer *buffer, uint64_t offset,
                     uint64_t size, problem *why) {
  uint64_t first = offset / CHUNK_BYTES, count = size / CHUNK_BYTES;
  int32_t format = format_of(from->dtype);
  harness_argument arguments[] = {BY_BUFFER(buffer), BY_VALUE(first),           BY_VALUE(count),
                                  BY_VALUE(format),  BY_VALUE(from->generator), {0}};
  return harness_launch(tools, KERNEL_GENERATE, count, arguments, NULL, why);
}

static bool place_input(harness *tools, const host_tensor *from, size_t guard, clops_tensor *to,
                        problem *why) {
  uint64_t exact = (uint64_t)from->storage_count * clops_dtype_size(from->dtype);
  uint64_t bytes = whole_chunks(exact), poison = poison_of(from->dtype);
  if (!from->storage)
    return attach_buffer(tools, bytes, guard, to, why) &&
           fill_pattern(tools, to->buffer, 0, guard, poison, why) &&
           generate(tools, from, to->buffer, guard, bytes, why) &&
           fill_pattern(tools, to->buffer, guard + bytes, guard, poison, why);
  /* Without guards the buffer ends where the storage does, for views that are refused past it. */
  if (!attach_buffer(tools, guard ? bytes : exact, guard, to, why) ||
      (guard && !fill_pattern(tools, to->buffer, 0, bytes + 2 * guard, poison, why)))
    return false;
  return !clops_buffer_write(to->buffer, guard, from->storage, exact) ||
         problem_set(why, "%s", clops_last_error());
}

bool place_inputs(harness *tools, const reference_call *from, size_t guard, case_call *call,
                  problem *why) {
  for (size_t i = 0; i < from->tensor_count; i++)
    if (from->tensors[i].dtype != CLOPS_NO_DTYPE &&
        !place_input(tools, &from->tensors[i], guard, &call->tensors[i], why))
      return false;
  return true;
}

void plan_inputs(reference_call *planned, const clops_operator *op, const case_arguments *bound) {
  case_call query;
  case_call_make(bound, &query);
  reference_call_create(planned, op, bound);
  /* References are no guard against wrong arguments. A call that either refuses needs no rules. */
  if (case_call_run(&query, NULL, op) != CLOPS_ERROR_ARGUMENT)
    (void)reference_call_plan(planned);
  case_call_free(&query);
}

bool fill_inputs(harness *tools, const clops_operator *op, const case_arguments *bound,
                 case_call *call, problem *why) {
  reference_call planned;
  plan_inputs(&planned, op, bound);
  bool is_placed = place_inputs(tools, &planned, 0, call, why);
  reference_call_free(&planned);
  return is_placed;
}

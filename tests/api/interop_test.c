/* Sharing a queue and memory with a program's own OpenCL code. */
#include "fixtures.h"

#include <CL/cl.h>

/* What such a program has made for itself, on the device under test. */
typedef struct program_side {
  cl_context context;
  cl_command_queue queue; /* NULL if the device lacks the properties. */
  cl_mem memory;          /* Holds 1, 2, 3, 4. */
} program_side;

static program_side open_side(cl_command_queue_properties properties) {
  cl_device_id device = NULL;
  ck_assert_int_eq(clGetCommandQueueInfo(clops_context_queue(test_context()), CL_QUEUE_DEVICE,
                                         sizeof(cl_device_id), &device, NULL),
                   CL_SUCCESS);
  float numbers[] = {1, 2, 3, 4};
  program_side side = {.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
  side.queue = clCreateCommandQueue(side.context, device, properties, NULL);
  side.memory = clCreateBuffer(side.context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
  ck_assert_ptr_nonnull(side.memory);
  return side;
}

static void close_side(const program_side *side) {
  clReleaseMemObject(side->memory);
  if (side->queue)
    clReleaseCommandQueue(side->queue);
  clReleaseContext(side->context);
}

static clops_tensor wrap(clops_context *context, cl_mem memory) {
  clops_tensor tensor = bare_tensor(CLOPS_F32, CLOPS_INTS(4));
  ASSERT_OK(clops_buffer_wrap(context, memory, &tensor.buffer));
  return tensor;
}

static cl_uint references_to(cl_mem memory) {
  cl_uint count = 0;
  clGetMemObjectInfo(memory, CL_MEM_REFERENCE_COUNT, sizeof count, &count, NULL);
  return count;
}

START_TEST(calls_take_their_turn_on_the_callers_queue) {
  program_side side = open_side(0);
  clops_context *context = NULL;
  ASSERT_OK(clops_context_adopt(side.queue, NULL, &context));
  ck_assert_ptr_eq(clops_context_queue(context), side.queue);
  clops_tensor theirs = wrap(context, side.memory), ours = {0};

  float five = 5, found[4];
  clEnqueueWriteBuffer(side.queue, side.memory, CL_FALSE, 0, sizeof five, &five, 0, NULL, NULL);
  ASSERT_OK(clops_mul(context, &theirs, &theirs, &ours));
  ck_assert_int_eq(clEnqueueReadBuffer(side.queue, clops_buffer_memory(ours.buffer), CL_TRUE, 0,
                                       sizeof found, found, 0, NULL, NULL),
                   CL_SUCCESS);
  ck_assert(found[0] == 25 && found[1] == 4 && found[2] == 9 && found[3] == 16);

  close_side(&side); /* The library holds references of its own. */
  ASSERT_OK(clops_mul(context, &ours, &theirs, &theirs));
  ASSERT_HOLDS(&theirs, 125, 8, 27, 64);
  clops_tensor_release(&theirs);
  clops_tensor_release(&ours);
  clops_context_release(context);
}
END_TEST

START_TEST(wrapped_memory_is_borrowed_and_never_pooled) {
  program_side side = open_side(0);
  clops_context *context = NULL;
  ASSERT_OK(clops_context_adopt(side.queue, NULL, &context));
  clops_tensor first = wrap(context, side.memory), second = wrap(context, side.memory), back;
  ck_assert_uint_eq(clops_buffer_size(first.buffer), sizeof(float[4]));
  ck_assert_uint_eq(references_to(side.memory), 3);

  first.shape[0] = 3;
  ASSERT_OK(clops_view_slice(&second, 0, 1, 4, 1, &back));
  ASSERT_REFUSED(clops_mul(context, &first, &first, &back), "overlaps");
  clops_tensor_release(&first);
  clops_tensor_release(&second);
  ck_assert_uint_eq(references_to(side.memory), 1);
  ck_assert_uint_eq(statistics_of(context).bytes_pooled, 0);
  clops_context_release(context);
  close_side(&side);
}
END_TEST

START_TEST(a_sub_buffer_overlaps_its_parent) {
  enum { ORIGIN = 4096 }; /* Aligned for any device. */
  clops_context *context = test_context();
  clops_tensor parent = counting_tensor(context, CLOPS_INTS(ORIGIN)), apart, shifted;
  cl_mem part =
      clCreateSubBuffer(clops_buffer_memory(parent.buffer), 0, CL_BUFFER_CREATE_TYPE_REGION,
                        &(cl_buffer_region){ORIGIN, sizeof(float[4])}, NULL);
  clops_tensor child = wrap(context, part);
  clReleaseMemObject(part);
  const int64_t first = ORIGIN / sizeof(float);
  ASSERT_OK(clops_view_slice(&parent, 0, first + 3, first + 7, 1, &shifted));
  ASSERT_REFUSED(clops_mul(context, &shifted, &shifted, &child), "overlaps");
  ASSERT_REFUSED(clops_foreach_mul_scalar_(
                     context, (clops_tensors){(clops_tensor[]){child, shifted}, 2}, clops_int(2)),
                 "overlaps");
  ASSERT_OK(clops_view_slice(&parent, 0, 0, 4, 1, &apart));
  ASSERT_OK(clops_mul(context, &apart, &apart, &child));
  ASSERT_HOLDS(&child, 0, 1, 4, 9);
  clops_tensor_release(&child);
  clops_tensor_release(&parent);
}
END_TEST

START_TEST(refuses_foreign_memory_and_unsuitable_queues) {
  program_side plain = open_side(0), unordered = open_side(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  clops_context *context = NULL;
  clops_context_options profiling = {.size = sizeof profiling, .flags = CLOPS_CONTEXT_PROFILING};
  ASSERT_REFUSED(clops_buffer_wrap(test_context(), plain.memory, &(clops_buffer *){NULL}),
                 "another cl_context");
  ASSERT_REFUSED(clops_context_adopt(plain.queue, &profiling, &context), "PROFILING_ENABLE");
  ASSERT_REFUSED(clops_context_adopt(unordered.queue, NULL, &context),
                 unordered.queue ? "in order" : "queue");
  ck_assert_ptr_null(context);
  close_side(&plain);
  close_side(&unordered);
}
END_TEST

/* On most drivers each buffer, program and event holds a reference to its cl_context. */
START_TEST(a_hundred_contexts_give_all_their_references_back) {
  clops_context *lender = open_context((clops_context_options){0});
  cl_command_queue queue = clops_context_queue(lender);
  cl_context owner = NULL;
  cl_uint before = 0, after = 0;
  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof owner, &owner, NULL);
  clGetContextInfo(owner, CL_CONTEXT_REFERENCE_COUNT, sizeof before, &before, NULL);
  for (int round = 0; round < 100; round++) {
    clops_context *context = NULL;
    ASSERT_OK(clops_context_adopt(queue, NULL, &context));
    run_one_kernel(context);
    clops_context_release(context);
  }
  clGetContextInfo(owner, CL_CONTEXT_REFERENCE_COUNT, sizeof after, &after, NULL);
  ck_assert_uint_gt(before, 0);
  ck_assert_uint_le(after, before + 10); /* The driver may still hold the last round's. */
  clops_context_release(lender);
}
END_TEST

SUITE(interop, a_hundred_contexts_give_all_their_references_back,
      calls_take_their_turn_on_the_callers_queue, wrapped_memory_is_borrowed_and_never_pooled,
      a_sub_buffer_overlaps_its_parent, refuses_foreign_memory_and_unsuitable_queues)

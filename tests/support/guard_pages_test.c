/*
 * With CLOPS_TEST_GUARD_PAGES=1 no buffer comes from the pool: each is new, full of poison, and
 * ends within 16 bytes of a page that nobody may touch. On a CPU runtime, a kernel that overruns
 * one of the library's temporaries then crashes, and one that reads it unwritten gives NaN.
 */
#define _DEFAULT_SOURCE /* NOLINT(*-reserved-identifier): for MAP_ANONYMOUS. */
#include "fixtures.h"

#include <CL/cl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ALIGNMENT = 16, GUARD_BYTES = 1 << 16 };

static bool is_guarding(void) {
  const char *value = getenv("CLOPS_TEST_GUARD_PAGES");
  return value && strcmp(value, "1") == 0;
}

typedef struct mapping {
  char *start;
  size_t size;
} mapping;

static void unmap(cl_mem memory, void *user) {
  (void)memory;
  mapping *pages = user;
  munmap(pages->start, pages->size);
  free(pages);
}

/* Any thread may come here, so it cannot assert. */
static void require(bool condition) {
  if (!condition)
    abort();
}

static cl_mem guarded_memory(cl_context owner, size_t size) {
  size_t room = (size + GUARD_BYTES - 1) / GUARD_BYTES * GUARD_BYTES;
  mapping *pages = allocate(1, sizeof *pages);
  pages->size = GUARD_BYTES + room + GUARD_BYTES;
  pages->start = mmap(NULL, pages->size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(pages->start != MAP_FAILED &&
          mprotect(pages->start + GUARD_BYTES, room, PROT_READ | PROT_WRITE) == 0);
  char *data = pages->start + GUARD_BYTES + (room - size) / ALIGNMENT * ALIGNMENT;
  cl_mem memory = clCreateBuffer(owner, CL_MEM_USE_HOST_PTR, size, memset(data, 0xff, size), NULL);
  require(memory && clSetMemObjectDestructorCallback(memory, unmap, pages) == CL_SUCCESS);
  return memory;
}

/* The linker sends the library's calls here too. NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
clops_status __real_clops_buffer_create(clops_context *, size_t, clops_buffer **);

clops_status __wrap_clops_buffer_create(clops_context *context, size_t size,
                                        clops_buffer **buffer) {
  if (!is_guarding() || size == 0)
    return __real_clops_buffer_create(context, size, buffer);
  cl_context owner = NULL;
  clGetCommandQueueInfo(clops_context_queue(context), CL_QUEUE_CONTEXT, sizeof owner, &owner, NULL);
  cl_mem memory = guarded_memory(owner, size);
  clops_status status = clops_buffer_wrap(context, memory, buffer);
  clReleaseMemObject(memory);
  return status;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

/* A driver may work on a copy of the host's memory, and would then pass every overrun. */
START_TEST(kernels_work_right_beside_the_guard) {
  SKIP_UNLESS(is_guarding(), "guard pages are for CLOPS_TEST_GUARD_PAGES=1");
  clops_context *context = test_context();
  clops_tensor numbers = counting_tensor(context, CLOPS_INTS(4)), squares = {0};
  ASSERT_OK(clops_mul(context, &numbers, &numbers, &squares));
  ASSERT_OK(clops_synchronize(context));
  const float *data = NULL;
  clGetMemObjectInfo(clops_buffer_memory(squares.buffer), CL_MEM_HOST_PTR, sizeof data, &data,
                     NULL);
  ck_assert(data && data[3] == 9);
  int ends[2]; /* A system call reports a bad address, and does not crash. */
  ck_assert_int_eq(pipe(ends), 0);
  ck_assert(write(ends[1], &data[3], 1) == 1 && write(ends[1], &data[4], 1) == -1);
  close(ends[0]);
  close(ends[1]);
  clops_tensor_release(&numbers);
  clops_tensor_release(&squares);
}
END_TEST

SUITE(guard_pages, kernels_work_right_beside_the_guard)

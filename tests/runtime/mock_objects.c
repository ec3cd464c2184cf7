/* The mock driver's objects, their references, and its memory. */
#include "mock.h"

#include "faults.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OBJECTS = 1 << 13 };

struct mock_driver mock = {.name = "Mock H100",
                           .capability = 90,
                           .version = "1.0",
                           .platform_version = "OpenCL 1.2",
                           .memory = (int64_t)80 << 30,
                           .free_memory = INT64_MAX,
                           .releases_fail = true};

/* `make check DEVICE=...` names a real device. */
__attribute__((constructor)) static void forget_chosen_device(void) {
  unsetenv("CLOPS_DEVICE");
}

/* Taken in turn, so that a stale handle stays dead for long. */
static mock_object objects[MOST_OBJECTS];
static mock_counter next_object;

void mock_require(bool condition, const char *misuse) {
  if (condition)
    return;
  fprintf(stderr, "The mock driver was given %s.\n", misuse);
  abort();
}

int64_t mock_add(mock_counter *counter, int64_t amount) {
  return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed) + amount;
}

static bool is_object(const void *handle) {
  return (uintptr_t)handle - (uintptr_t)objects < sizeof objects;
}

mock_object *mock_use(void *handle, mock_kind kind) {
  mock_object *object = handle;
  mock_require(object && is_object(object) &&
                   atomic_load_explicit(&object->references, memory_order_relaxed) > 0 &&
                   object->kind == kind,
               "a dead or wrong handle");
  return object;
}

mock_object *mock_buffer_in(const void *bytes, size_t size) {
  void *handle = NULL;
  if (bytes && size == sizeof handle)
    memcpy(&handle, bytes, size);
  return is_object(handle) ? mock_use(handle, BUFFER) : NULL;
}

void *mock_create(mock_kind kind, void *context, cl_int *code) {
  cl_int struck = fault_strikes(FAULT_DRIVER);
  if (code)
    *code = struck;
  if (struck)
    return NULL;
  mock_require(mock_add(&mock.objects, 1) < MOST_OBJECTS, "too many objects");
  mock_object *object = NULL;
  do
    object = &objects[mock_add(&next_object, 1) % MOST_OBJECTS];
  while (!atomic_compare_exchange_strong(&object->references, &(int){0}, 1));
  size_t rest = offsetof(mock_object, kind);
  memset((char *)object + rest, 0, sizeof *object - rest);
  object->kind = kind;
  object->context = context;
  return object;
}

bool mock_has_room(int64_t bytes) {
  return mock_add(&mock.device_bytes, 0) + mock_add(&mock.held_bytes, 0) + bytes <=
         mock.free_memory;
}

cl_int mock_give_memory(mock_object *buffer) {
  if (buffer->has_memory || buffer->is_pinned)
    return CL_SUCCESS;
  if (!mock_has_room(buffer->size))
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  mock_add(&mock.device_bytes, buffer->size);
  buffer->has_memory = true;
  return CL_SUCCESS;
}

static cl_int retain(void *handle, mock_kind kind) {
  cl_int code = fault_strikes(FAULT_DRIVER);
  if (code == CL_SUCCESS)
    atomic_fetch_add_explicit(&mock_use(handle, kind)->references, 1, memory_order_relaxed);
  return code;
}

/* One that reports a failure still lets go: the caller could do nothing else about it. */
static cl_int release(void *handle, mock_kind kind) {
  mock_object *object = mock_use(handle, kind);
  int64_t bytes = object->has_memory ? object->size : 0, last_command = object->last_command;
  mock_require(!object->mapping, "a buffer to release that is still mapped");
  if (atomic_fetch_sub(&object->references, 1) == 1) {
    mock_add(&mock.objects, -1);
    mock_add(&mock.device_bytes, -bytes);
    mock_add(&mock.held_bytes, last_command > mock_add(&mock.finished, 0) ? bytes : 0);
  }
  return mock.releases_fail ? fault_strikes(FAULT_DRIVER) : CL_SUCCESS;
}

#define REFERENCES(name, type, kind)                                                               \
  cl_int clRetain##name(type handle) {                                                             \
    return retain(handle, kind);                                                                   \
  }                                                                                                \
  cl_int clRelease##name(type handle) {                                                            \
    return release(handle, kind);                                                                  \
  }

REFERENCES(Context, cl_context, CONTEXT)
REFERENCES(CommandQueue, cl_command_queue, QUEUE)
REFERENCES(MemObject, cl_mem, BUFFER)
REFERENCES(Program, cl_program, PROGRAM)
REFERENCES(Kernel, cl_kernel, KERNEL)
REFERENCES(Event, cl_event, EVENT)

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *user,
                           cl_int *code) {
  return mock_create(CONTEXT, NULL, code);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code) {
  mock_object *queue = mock_create(QUEUE, mock_use(context, CONTEXT), code);
  if (queue)
    queue->properties = properties;
  return (cl_command_queue)queue;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
  mock_require(size > 0, "an empty buffer");
  mock_object *buffer = mock_create(BUFFER, mock_use(context, CONTEXT), code);
  if (!buffer)
    return NULL;
  buffer->size = (int64_t)size;
  buffer->is_pinned = flags & CL_MEM_ALLOC_HOST_PTR;
  if (mock.allocates_late || mock_give_memory(buffer) == CL_SUCCESS)
    return (cl_mem)buffer;
  release(buffer, BUFFER);
  *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return NULL;
}

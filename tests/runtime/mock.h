/*
 * A mock OpenCL driver, which the library and CLBlast call in place of the real one. It poses as an
 * H100, counts what it hands out, and aborts when it is misused. Its kernels compute nothing, and
 * its buffers read as zeros.
 */
#ifndef TESTS_LIFETIME_MOCK_H
#define TESTS_LIFETIME_MOCK_H

#include <CL/cl.h>
#include <stdatomic.h>
#include <stdbool.h>

/* The counters are relaxed, since an order between threads would hide races. */
typedef atomic_int_least64_t mock_counter;

/* A device that takes the H100's place, on a platform of its own. Without a name it is missing. */
typedef struct mock_card {
  const char *platform, *name, *extensions, *c_version;
  cl_uint vendor, bus, compute_units, gib;
} mock_card;

extern struct mock_driver {
  /* A test may set these. */
  const mock_card *cards; /* Contexts get the first. */
  cl_uint card_count;
  cl_ulong largest_buffer; /* Of every card. With 0 it is a quarter of the card's memory. */
  cl_uint capability;      /* NVIDIA's, such as 90. */
  cl_device_fp_config half_config;
  const char *refused; /* A program with this text does not build. */
  size_t kernel_limit; /* Unless it is 0, each kernel's own limit on its group. */
  const char *name, *version, *platform_version;
  int64_t memory;            /* What the device claims to have. */
  int64_t free_memory;       /* What other programs leave of it. */
  bool releases_fail;        /* Whether faults strike clRelease functions too. */
  bool allocates_late;       /* At a buffer's first use, as NVIDIA's driver does. */
  mock_counter launch_bytes; /* What a launch needs beside its buffers. */
  mock_counter launch_ms;    /* How long the host takes for one. */

  mock_counter objects, device_bytes, mapped_bytes, compilations;
  mock_counter queued, finished; /* Commands. None finishes until it is waited for. */
  mock_counter flushed;          /* The last command that a flush has started. */
  mock_counter launched_items, largest_group, misplaced_parts, flushes;
  mock_counter held_bytes; /* Released, but still used by a queued command. */
} mock;

/* Puts these cards in the H100's place. */
#define PLUG_IN(...)                                                                               \
  static const mock_card plugged[] = {__VA_ARGS__};                                                \
  mock.cards = plugged, mock.card_count = COUNT_OF(plugged)

/* A hash of the programs and sizes of this thread's launches since it last asked. */
uint64_t mock_take_launches(void);

/* Leaves all calls of the driver to the test's own thread, which faults and that hash need. */
#define ON_ONE_THREAD "submit_thread=0,flush_interval=0,build_threads=1"

/* The rest is for the mock's own files. */

typedef enum mock_kind { CONTEXT, QUEUE, BUFFER, PROGRAM, KERNEL, EVENT } mock_kind;

typedef struct mock_object {
  atomic_int references;
  mock_kind kind;
  void *context;
  uint64_t properties;               /* Of a queue. */
  int64_t size;                      /* Of a buffer. */
  mock_counter last_command;         /* Of a buffer or an event. */
  bool has_memory;                   /* Of a buffer. */
  bool is_pinned;                    /* Of a buffer, which then has no memory on the device. */
  void *mapping;                     /* Of such a buffer. */
  bool is_refused;                   /* Of a program. */
  uint64_t source_hash;              /* Of a program or a kernel. */
  struct mock_object *arguments[64]; /* The buffers among a kernel's. */
} mock_object;

void mock_require(bool condition, const char *misuse);
int64_t mock_add(mock_counter *counter, int64_t amount);

/* The live object behind a handle. */
mock_object *mock_use(void *handle, mock_kind kind);

/* Likewise if these bytes are the handle of an object, else NULL. */
mock_object *mock_buffer_in(const void *bytes, size_t size);

/* NULL if a fault strikes. `code` may be NULL. */
void *mock_create(mock_kind kind, void *context, cl_int *code);

bool mock_has_room(int64_t bytes);
cl_int mock_give_memory(mock_object *buffer);

/* Ends a clGet...Info function. */
cl_int mock_answer(const void *answer, size_t size, size_t room, void *value, size_t *size_out);
#define ANSWER(type, ...) mock_answer((type[]){__VA_ARGS__}, sizeof(type), room, value, size_out)
#define ANSWER_TEXT(text) mock_answer(text, strlen(text) + 1, room, value, size_out)

#endif

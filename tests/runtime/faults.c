/* The plan of faults, and the C library's functions, which the linker's --wrap sends here. */
#include "faults.h"

#include <dirent.h>
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <sys/types.h>
#include <unistd.h>

static fault plan;
static bool is_armed, has_struck;
static int64_t requests_left;
static atomic_int_least64_t held_bytes;

void fault_arm(fault planned, int64_t spared) {
  plan = planned;
  requests_left = spared;
  is_armed = true;
  has_struck = false;
}

bool fault_disarm(void) {
  is_armed = false;
  return has_struck;
}

int fault_strikes(fault_source source) {
  if (!is_armed || source != plan.source || requests_left-- > 0 || (has_struck && !plan.is_lasting))
    return 0;
  has_struck = true;
  return plan.code;
}

int64_t heap_bytes(void) {
  return held_bytes;
}

static bool fails(fault_source source) {
  int code = fault_strikes(source);
  if (code)
    errno = code;
  return code;
}

/* Relaxed, since an order between threads would hide races from ThreadSanitizer. */
static void *counted(void *memory, int64_t sign) {
  atomic_fetch_add_explicit(&held_bytes, sign * (int64_t)malloc_usable_size(memory),
                            memory_order_relaxed);
  return memory;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
#define WRAP(type, name, ...)                                                                      \
  type __real_##name(__VA_ARGS__);                                                                 \
  type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size) {
  return fails(FAULT_HEAP) ? NULL : counted(__real_malloc(size), 1);
}

WRAP(void *, calloc, size_t count, size_t size) {
  return fails(FAULT_HEAP) ? NULL : counted(__real_calloc(count, size), 1);
}

WRAP(void *, realloc, void *memory, size_t size) {
  return fails(FAULT_HEAP) ? NULL : counted(__real_realloc(counted(memory, -1), size), 1);
}

WRAP(char *, strdup, const char *text) {
  return fails(FAULT_HEAP) ? NULL : counted(__real_strdup(text), 1);
}

WRAP(void, free, void *memory) {
  __real_free(counted(memory, -1));
}

WRAP(int, mkdir, const char *path, mode_t mode) {
  return fails(FAULT_FILES) ? -1 : __real_mkdir(path, mode);
}

WRAP(int, mkstemp, char *path) {
  return fails(FAULT_FILES) ? -1 : __real_mkstemp(path);
}

WRAP(int, rename, const char *from, const char *to) {
  return fails(FAULT_FILES) ? -1 : __real_rename(from, to);
}

WRAP(DIR *, opendir, const char *path) {
  return fails(FAULT_FILES) ? NULL : __real_opendir(path);
}

WRAP(ssize_t, read, int file, void *data, size_t size) {
  return fails(FAULT_FILES) ? -1 : __real_read(file, data, size);
}

/* A disk that fills up takes a part. */
WRAP(ssize_t, write, int file, const void *data, size_t size) {
  return __real_write(file, data, fails(FAULT_FILES) ? size / 2 : size);
}

WRAP(int, close, int file) {
  int result = __real_close(file);
  return fails(FAULT_FILES) ? -1 : result;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

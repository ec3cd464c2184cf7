/*
 * Preloaded into a program, this spoils the library's kernels. With BAD_COMPILER=wrong, products of
 * elements become sums. With BAD_COMPILER=once, only the first of its programs builds.
 */
#define _GNU_SOURCE /* NOLINT(*-reserved-identifier) */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void spoil(char *source, const char *mode) {
  static char *first;
  char *found = strstr(source, "(modular)a * b");
  if (found && strcmp(mode, "wrong") == 0)
    *strchr(found, '*') = '+';
  if (found && strcmp(mode, "once") == 0) {
    first = first ? first : strdup(source);
    if (first && strcmp(first, source) != 0)
      *found = '@';
  }
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret) {
  cl_program (*real)(cl_context, cl_uint, const char **, const size_t *, cl_int *) = NULL;
  *(void **)&real = dlsym(RTLD_NEXT, "clCreateProgramWithSource");
  const char *mode = getenv("BAD_COMPILER");
  char *source = mode && count == 1 && !lengths ? strdup(*strings) : NULL;
  if (source)
    spoil(source, mode);
  cl_program program =
      real(context, count, source ? (const char **)&source : strings, lengths, errcode_ret);
  free(source);
  return program;
}

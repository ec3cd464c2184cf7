/*
 * Preloaded into a program, this spoils the library's kernels. With BAD_COMPILER=wrong, products of
 * elements become sums. With BAD_COMPILER=once, only the first of its programs builds. With
 * BAD_COMPILER=crash, a forked process dies in its first build, and the others wait for that.
 */
#define _GNU_SOURCE /* NOLINT(*-reserved-identifier) */
#include <CL/cl.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t first_process;

__attribute__((constructor)) static void note_process(void) {
  first_process = getpid();
}

/* The first build wakes the builders. Were the second not to wait, it might leave them no case. */
static void crash_if_forked(void) {
  static int builds;
  siginfo_t ended;
  if (getpid() != first_process) {
    fputs("a builder dies\n", stderr);
    raise(SIGKILL);
  }
  if (++builds == 2)
    waitid(P_ALL, 0, &ended, WEXITED | WNOWAIT);
}

static void spoil(char *source, const char *mode) {
  static char *first;
  char *found = strstr(source, "(modular)a * b");
  if (found && strcmp(mode, "wrong") == 0)
    *strchr(found, '*') = '+';
  if (found && strcmp(mode, "crash") == 0)
    crash_if_forked();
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

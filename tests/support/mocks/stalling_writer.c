/* Preloaded into a program, this stops it half way through its first cache entry, to be killed. */
#define _GNU_SOURCE /* NOLINT(*-reserved-identifier) */
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t write(int file, const void *data, size_t size) {
  static const char magic[] = "clops-";
  static _Thread_local int entry = -1;
  ssize_t written = syscall(SYS_write, file, data, file == entry ? size / 2 : size);
  if (file == entry) {
    fprintf(stderr, "\nstalled %d\n", (int)getpid());
    sleep(120);
    _exit(1); /* The test is gone. */
  }
  if (size > strlen(magic) && memcmp(data, magic, strlen(magic)) == 0)
    entry = file;
  return written;
}

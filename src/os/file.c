/* Whole files, on POSIX. */
#define _DEFAULT_SOURCE /* For flock. NOLINT(*-reserved-identifier) */
#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

const char *os_error_text(void) {
  static _Thread_local char reason[128];
  strerror_r(errno, reason, sizeof reason);
  return reason;
}

static void close_quietly(int file) {
  int cause = errno;
  close(file);
  errno = cause;
}

static bool is_private(const struct stat *status) {
  return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static os_read_result read_whole(int file, const struct stat *status, os_contents *found) {
  size_t wanted = (size_t)status->st_size, size = 0;
  char *data = malloc(wanted + 1);
  if (!data)
    return OS_READ_NO_MEMORY;
  ssize_t got = 0;
  while (size < wanted && (got = read(file, data + size, wanted - size)) > 0)
    size += (size_t)got;
  if (got < 0) {
    free(data);
    return OS_READ_FAILED;
  }
  data[size] = 0;
  *found = (os_contents){data, size, {status->st_mode & 0777, status->st_uid, status->st_gid}};
  return OS_READ_DONE;
}

os_read_result os_file_read(const char *path, uint64_t most_bytes, bool must_be_private,
                            os_contents *found) {
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | (must_be_private ? O_NOFOLLOW : 0));
  if (file < 0)
    return errno == ENOENT || errno == ENOTDIR ? OS_READ_MISSING : OS_READ_FAILED;
  struct stat status;
  os_read_result result = OS_READ_REFUSED;
  if (fstat(file, &status) != 0)
    result = OS_READ_FAILED;
  else if (S_ISREG(status.st_mode) && (uint64_t)status.st_size <= most_bytes &&
           (!must_be_private || is_private(&status)))
    result = read_whole(file, &status, found);
  close_quietly(file);
  return result;
}

static bool write_whole(int file, struct os_bytes bytes) {
  for (size_t done = 0; done < bytes.size;) {
    ssize_t put = write(file, (const char *)bytes.data + done, bytes.size - done);
    if (put <= 0)
      return false;
    done += (size_t)put;
  }
  return true;
}

/* Only root can give a file away, and some file systems have no permissions. */
static void give_access(int file, os_access access) {
  if (fchown(file, (uid_t)access.owner, (gid_t)access.group) != 0)
    (void)!fchown(file, (uid_t)-1, (gid_t)access.group);
  fchmod(file, access.mode);
}

bool os_draft_write(const os_draft *draft) {
  int file = mkstemp(draft->path);
  if (file < 0)
    return false;
  fcntl(file, F_SETFD, FD_CLOEXEC);
  give_access(file, draft->access);
  bool is_whole = write_whole(file, draft->parts[0]) && write_whole(file, draft->parts[1]) &&
                  (!draft->is_durable || fsync(file) == 0);
  if (!is_whole)
    close_quietly(file);
  else if (close(file) == 0)
    return true;
  os_file_remove(draft->path);
  return false;
}

bool os_file_rename(const char *from, const char *to) {
  return rename(from, to) == 0;
}

void os_file_remove(const char *path) {
  int cause = errno;
  unlink(path);
  errno = cause;
}

bool os_file_exists(const char *path) {
  return access(path, F_OK) == 0;
}

void os_file_touch(const char *path) {
  utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

bool os_file_may_grow_to(uint64_t size) {
  struct rlimit most;
  return getrlimit(RLIMIT_FSIZE, &most) == 0 && size <= most.rlim_cur;
}

bool os_file_try_lock(const char *path, os_file_lock *lock) {
  int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (file < 0)
    return false;
  if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close_quietly(file);
    return false;
  }
  lock->descriptor = file;
  return true;
}

void os_file_unlock(os_file_lock lock) {
  close(lock.descriptor);
}

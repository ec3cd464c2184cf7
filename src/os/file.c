/* Files, on POSIX. */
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

static os_access access_of(const struct stat *status) {
  return (os_access){status->st_mode & 0777, status->st_uid, status->st_gid};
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
  *found = (os_contents){data, size, access_of(status)};
  return OS_READ_DONE;
}

static os_read_result open_regular(const char *path, int flags, int *file, struct stat *status) {
  *file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | flags);
  if (*file < 0)
    return errno == ENOENT || errno == ENOTDIR ? OS_READ_MISSING : OS_READ_FAILED;
  bool is_known = fstat(*file, status) == 0;
  if (is_known && S_ISREG(status->st_mode))
    return OS_READ_DONE;
  close_quietly(*file);
  return is_known ? OS_READ_REFUSED : OS_READ_FAILED;
}

os_read_result os_file_read(const char *path, uint64_t most_bytes, bool must_be_private,
                            os_contents *found) {
  int file = -1;
  struct stat status;
  os_read_result result = open_regular(path, must_be_private ? O_NOFOLLOW : 0, &file, &status);
  if (result != OS_READ_DONE)
    return result;
  bool suits = (uint64_t)status.st_size <= most_bytes && (!must_be_private || is_private(&status));
  result = suits ? read_whole(file, &status, found) : OS_READ_REFUSED;
  close_quietly(file);
  return result;
}

os_read_result os_reader_open(const char *path, os_reader *reader) {
  int file = -1;
  struct stat status;
  os_read_result result = open_regular(path, 0, &file, &status);
  if (result == OS_READ_DONE)
    *reader = (os_reader){file, (uint64_t)status.st_size};
  return result;
}

bool os_reader_read(os_reader reader, uint64_t place, void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t got = pread(reader.descriptor, (char *)data + done, size - done, (off_t)(place + done));
    if (got == 0)
      errno = ENODATA;
    if (got <= 0)
      return false;
    done += (size_t)got;
  }
  return true;
}

void os_reader_close(os_reader reader) {
  close_quietly(reader.descriptor);
}

bool os_access_to_replace(const char *path, os_access *access) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  *access = exists ? access_of(&old) : OS_ACCESS(OS_USUAL_MODE);
  return !exists || S_ISREG(old.st_mode);
}

bool os_draft_add(os_writer writer, struct os_bytes bytes) {
  for (size_t done = 0; done < bytes.size;) {
    ssize_t put = write(writer.descriptor, (const char *)bytes.data + done, bytes.size - done);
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

bool os_draft_open(const os_draft *draft, os_writer *writer) {
  int file = mkstemp(draft->path);
  if (file < 0)
    return false;
  if (draft->access.mode == OS_USUAL_MODE) { /* No thread can read the umask safely. */
    close(file);
    unlink(draft->path);
    file = open(draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } else {
    fcntl(file, F_SETFD, FD_CLOEXEC);
    give_access(file, draft->access);
  }
  writer->descriptor = file;
  return file >= 0;
}

bool os_draft_close(const os_draft *draft, os_writer writer, bool is_whole) {
  if (!is_whole || (draft->is_durable && fsync(writer.descriptor) != 0))
    close_quietly(writer.descriptor);
  else if (close(writer.descriptor) == 0)
    return true;
  os_file_remove(draft->path);
  return false;
}

bool os_draft_write(const os_draft *draft) {
  os_writer writer;
  return os_draft_open(draft, &writer) && os_draft_close(draft, writer,
                                                         os_draft_add(writer, draft->parts[0]) &&
                                                             os_draft_add(writer, draft->parts[1]));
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

/* Whole files: reading, replacing and locking them. */
#ifndef OS_FILE_H
#define OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Why this thread's last function of file.h or folder.h failed. Valid until the next call. */
const char *os_error_text(void);

typedef struct os_access {
  unsigned mode;
  int64_t owner, group;
} os_access;

/* A file that will belong to whoever makes it. */
#define OS_ACCESS(mode) ((os_access){mode, -1, -1})

typedef struct os_contents {
  char *data; /* Followed by a zero. The owner frees it. */
  size_t size;
  os_access access;
} os_contents;

typedef enum os_read_result {
  OS_READ_DONE,
  OS_READ_MISSING,
  OS_READ_REFUSED, /* It is no regular file, too large, or not private. */
  OS_READ_NO_MEMORY,
  OS_READ_FAILED
} os_read_result;

/*
 * Never blocks on a pipe, and sets `found` only if it succeeds. A private file is no link, and
 * nobody but this user can have written it.
 */
os_read_result os_file_read(const char *path, uint64_t most_bytes, bool must_be_private,
                            os_contents *found);

/* A file that is written whole under a name of its own, and then takes another's place. */
typedef struct os_draft {
  char *path; /* Its last six letters are OS_DRAFT_MARK, which writing replaces. */
  struct os_bytes {
    const void *data;
    size_t size;
  } parts[2];
  os_access access; /* Given as far as the user's rights and the file system allow. */
  bool is_durable;  /* Whether it must be on the disk before it is renamed. */
} os_draft;

#define OS_DRAFT_MARK "XXXXXX"

/* A failure leaves no file. */
bool os_draft_write(const os_draft *draft);

/* Replaces `to` in one step. */
bool os_file_rename(const char *from, const char *to);

/* Leaves os_error_text as it is. */
void os_file_remove(const char *path);

bool os_file_exists(const char *path);

/* Sets its time of modification to now. */
void os_file_touch(const char *path);

/* False if a file of this size would end the process, as it does past `ulimit -f`. */
bool os_file_may_grow_to(uint64_t size);

/* A lock between processes, which ends with its own at the latest. */
typedef struct os_file_lock {
  int descriptor;
} os_file_lock;

/* Makes the file at need, and does not wait. Where the file system has no locks, all succeed. */
bool os_file_try_lock(const char *path, os_file_lock *lock);
void os_file_unlock(os_file_lock lock);

#endif

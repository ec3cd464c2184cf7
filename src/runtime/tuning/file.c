/* Naming, reading and replacing a tuning file. */
#include "runtime/tuning/file.h"

#include "core/integers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 20, MOST_NAME_LETTERS = 96 };

/* Only ASCII letters and digits pass, whatever the locale. Each run of other bytes becomes a dash.
 */
static void add_words(text *path, const char *name, size_t length) {
  size_t first = path->length;
  bool after_gap = false;
  for (size_t i = 0; i < length && path->length - first < MOST_NAME_LETTERS; i++) {
    int letter = name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i];
    bool passes = (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9');
    if (passes)
      text_add(path, "%s%c", after_gap && path->length > first ? "-" : "", letter);
    after_gap = !passes;
  }
}

void tuning_file_path(const char *folder, const clops_device_info *info, bool is_portable,
                      text *path) {
  const char *const places[][2] = {{folder, ""},
                                   {getenv("CLOPS_TUNING_DIR"), ""},
                                   {getenv("XDG_CONFIG_HOME"), "/clops/tuning"},
                                   {getenv("HOME"), "/.config/clops/tuning"}};
  for (size_t i = 0; i < COUNT_OF(places); i++)
    if (places[i][0] && *places[i][0]) {
      text_add(path, "%s%s/", places[i][0], places[i][1]);
      add_words(path, info->name, strlen(info->name));
      /* AMD gives several cards one name. Versions stay out, so that a file outlives a driver. */
      text_add(path, "_%" PRIu64 "cu_", info->compute_units);
      add_words(path, info->platform, strcspn(info->platform, ","));
      text_add(path, "%s.json", is_portable ? "_portable" : "");
      return;
    }
}

static clops_status system_failure(const char *action) {
  char reason[128] = "";
  strerror_r(errno, reason, sizeof reason);
  return FAILURE(CLOPS_ERROR_FILE, "cannot %s: %s", action, reason);
}

typedef struct contents {
  char *data; /* NULL if there is no file. The owner frees it, after a failure too. */
  size_t size;
  mode_t mode;
} contents;

static clops_status read_open_file(int file, contents *found) {
  struct stat status;
  if (fstat(file, &status) != 0)
    return system_failure("read it");
  if (!S_ISREG(status.st_mode) || status.st_size > MOST_BYTES)
    return FAILURE(CLOPS_ERROR_FILE, "it is not a regular file of at most 1 MiB");
  found->mode = status.st_mode & 0777;
  found->data = malloc((size_t)status.st_size + 1);
  if (!found->data)
    return OUT_OF_HOST_MEMORY();
  ssize_t got = 0;
  while ((got = read(file, found->data + found->size, (size_t)status.st_size - found->size)) > 0)
    found->size += (size_t)got;
  return got < 0 ? system_failure("read it") : CLOPS_OK;
}

static clops_status read_file(const char *path, contents *found) {
  *found = (contents){.mode = 0644};
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0)
    return errno == ENOENT || errno == ENOTDIR ? CLOPS_OK : system_failure("open it");
  clops_status status = read_open_file(file, found);
  close(file);
  return status;
}

clops_status tuning_file_load(const char *path, device *target, text *skipped) {
  contents found;
  clops_status status = read_file(path, &found);
  if (status == CLOPS_OK && found.data)
    status = tuning_format_read(found.data, found.size, target, skipped);
  free(found.data);
  return status;
}

/* Makes the folders that lead to a file, and opens the last. */
static clops_status open_folder(const char *path, int *folder) {
  text copy = {0};
  text_add(&copy, "%s", path);
  char *part = copy.data;
  if (!part)
    return OUT_OF_HOST_MEMORY();
  clops_status status = CLOPS_OK;
  for (char *slash = strchr(part + 1, '/'); slash && !status; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    if (access(part, F_OK) != 0 && mkdir(part, S_IRWXU) != 0 && errno != EEXIST)
      status = system_failure("make its folder");
    *slash = '/';
  }
  strrchr(part, '/')[1] = 0;
  if (status == CLOPS_OK && (*folder = open(part, O_RDONLY | O_CLOEXEC | O_DIRECTORY)) < 0)
    status = system_failure("open its folder");
  free(part);
  return status;
}

static bool write_whole(int file, const text *whole) {
  for (size_t done = 0; done < whole->length;) {
    ssize_t put = write(file, whole->data + done, whole->length - done);
    if (put <= 0)
      return false;
    done += (size_t)put;
  }
  return fsync(file) == 0;
}

/* The new text is on the disk before it takes the old one's name. */
static clops_status replace(const char *path, const text *whole, mode_t mode, bool is_dry_run) {
  if (whole->length > MOST_BYTES)
    return FAILURE(CLOPS_ERROR_FILE, "it would grow past 1 MiB");
  text unfinished = {0};
  text_add(&unfinished, "%s.XXXXXX", path);
  if (unfinished.failed) {
    free(unfinished.data);
    return OUT_OF_HOST_MEMORY();
  }
  int file = mkstemp(unfinished.data);
  clops_status status = file >= 0 && write_whole(file, whole) ? CLOPS_OK : system_failure("write");
  if (file >= 0) {
    fchmod(file, mode); /* Some file systems have no modes. */
    close(file);
    if (status == CLOPS_OK && !is_dry_run && rename(unfinished.data, path) != 0)
      status = system_failure("replace it");
    if (status != CLOPS_OK || is_dry_run)
      unlink(unfinished.data);
  }
  free(unfinished.data);
  return status;
}

clops_status tuning_file_update(const char *path, const tuning_change *changes, size_t count,
                                const clops_device_info *info, bool is_dry_run) {
  int folder = -1;
  TRY(open_folder(path, &folder));
  flock(folder, LOCK_EX); /* Two writers take turns, where the file system has locks. */
  contents old;
  text whole = {0};
  clops_status status = read_file(path, &old);
  if (status == CLOPS_OK &&
      tuning_format_write(old.data, old.size, changes, count, info, &whole) != CLOPS_OK)
    status = whole.failed ? CLOPS_ERROR_OUT_OF_MEMORY : CLOPS_ERROR_FILE;
  if (status == CLOPS_OK)
    status = replace(path, &whole, old.mode, is_dry_run);
  fsync(folder);
  close(folder);
  free(whole.data);
  free(old.data);
  return status;
}

/* Program binaries on disk: one file each, a header and then the driver's bytes. */
#define _DEFAULT_SOURCE /* For flock. NOLINT(*-reserved-identifier) */
#include "runtime/compile/disk_cache.h"

#include "core/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".clops"
#define CLAIM ".claim"
enum { KEY_DIGITS = 32, NAME_ROOM = 64, PATH_ROOM = sizeof(disk_cache) + NAME_ROOM };

typedef struct header {
  char magic[8];
  cache_key key;
  uint64_t size, checksum;
} header;

static header header_for(cache_key key, const unsigned char *data, size_t size) {
  return (header){"clops-1", key, size, hash_bytes(0, data, size)};
}

/* The path is absolute, since the program may change its folder later. */
static void set_folder(disk_cache *cache, const char *base, const char *below) {
  char current[sizeof cache->folder] = "";
  if ((*base != '/' && !getcwd(current, sizeof current)) ||
      (size_t)snprintf(cache->folder, sizeof cache->folder, "%s%s%s%s", current,
                       *current ? "/" : "", base, below) >= sizeof cache->folder)
    *cache->folder = 0;
}

void disk_cache_open(disk_cache *cache, const char *folder, uint64_t limit) {
  const char *xdg = getenv("XDG_CACHE_HOME");
  const struct {
    const char *base, *below;
  } places[] = {{folder, ""},
                {getenv("CLOPS_CACHE_DIR"), ""},
                {xdg && *xdg == '/' ? xdg : NULL, "/clops"}, /* As XDG has it. */
                {getenv("HOME"), "/.cache/clops"}};
  *cache = (disk_cache){.limit = limit ? limit : 512 << 20};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++)
    if (places[i].base && *places[i].base) {
      set_folder(cache, places[i].base, places[i].below);
      return;
    }
}

cache_key cache_key_of(const char *const *texts, size_t count) {
  cache_key key = {{1, 0x6a09e667f3bcc908}};
  for (size_t i = 0; i < count; i++)
    for (int half = 0; half < 2; half++)
      key.words[half] = hash_bytes(key.words[half], texts[i], strlen(texts[i]));
  return key;
}

static void entry_path(char *path, const disk_cache *cache, cache_key key, const char *ending) {
  snprintf(path, PATH_ROOM, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX "%s", cache->folder, key.words[0],
           key.words[1], ending);
}

/* An entry is code that will run, so it counts only if nobody else can have written it. */
static bool is_private(const struct stat *status) {
  return S_ISREG(status->st_mode) && status->st_uid == geteuid() &&
         !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static unsigned char *read_entry(int file, cache_key key, uint64_t limit, size_t *size) {
  struct stat status;
  header found;
  if (fstat(file, &status) != 0 || !is_private(&status) || (uint64_t)status.st_size > limit ||
      read(file, &found, sizeof found) != sizeof found || found.size == 0 ||
      found.size != (uint64_t)status.st_size - sizeof found)
    return NULL;
  *size = found.size;
  unsigned char *data = malloc(*size);
  if (data && read(file, data, *size) == (ssize_t)*size) {
    header expected = header_for(key, data, *size);
    if (memcmp(&found, &expected, sizeof found) == 0)
      return data;
  }
  free(data);
  return NULL;
}

unsigned char *disk_cache_load(const disk_cache *cache, cache_key key, size_t *size) {
  char path[PATH_ROOM];
  entry_path(path, cache, key, "");
  int file = *cache->folder ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW) : -1;
  if (file < 0)
    return NULL;
  unsigned char *data = read_entry(file, key, cache->limit, size);
  if (data)
    futimens(file, NULL); /* Marks it as recently used. */
  close(file);
  return data;
}

static void make_folders(const disk_cache *cache) {
  char path[PATH_ROOM];
  snprintf(path, sizeof path, "%s/", cache->folder);
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(path, S_IRWXU);
    *slash = '/';
  }
}

typedef struct stored_file {
  char name[NAME_ROOM];
  uint64_t size;
  int64_t used_ns;
} stored_file;

/* Entries, and what a killed writer left of one. The folder may hold other files too. */
static bool is_ours(const char *name) {
  return strspn(name, "0123456789abcdef") == KEY_DIGITS && strlen(name) < NAME_ROOM &&
         strncmp(name + KEY_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

static stored_file *list_files(DIR *folder, size_t *count) {
  stored_file *files = NULL;
  size_t capacity = 0;
  struct stat status;
  for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
    if (!is_ours(entry->d_name) || fstatat(dirfd(folder), entry->d_name, &status, 0) != 0 ||
        status.st_uid != geteuid())
      continue;
    if (*count == capacity) {
      capacity = 2 * capacity + 256;
      stored_file *grown = realloc(files, capacity * sizeof *files);
      if (!grown)
        break;
      files = grown;
    }
    stored_file *file = &files[(*count)++];
    memcpy(file->name, entry->d_name, strlen(entry->d_name) + 1);
    file->size = (uint64_t)status.st_size;
    file->used_ns = (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
  }
  return files;
}

static int newest_first(const void *a, const void *b) {
  int64_t first = ((const stored_file *)a)->used_ns, second = ((const stored_file *)b)->used_ns;
  return (first < second) - (first > second);
}

static void enforce_limit(const disk_cache *cache) {
  DIR *folder = opendir(cache->folder);
  if (!folder)
    return;
  size_t count = 0;
  stored_file *files = list_files(folder, &count);
  if (files) {
    qsort(files, count, sizeof *files, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
      total += files[i].size;
      if (total > cache->limit)
        unlinkat(dirfd(folder), files[i].name, 0);
    }
  }
  free(files);
  closedir(folder);
}

/* A write past `ulimit -f` would end the process with a signal. */
static bool may_write(const disk_cache *cache, uint64_t size) {
  struct rlimit most;
  return *cache->folder && size <= cache->limit && getrlimit(RLIMIT_FSIZE, &most) == 0 &&
         size <= most.rlim_cur;
}

void disk_cache_store(const disk_cache *cache, cache_key key, const unsigned char *data,
                      size_t size) {
  if (!may_write(cache, sizeof(header) + size))
    return;
  char path[PATH_ROOM], unfinished[PATH_ROOM];
  entry_path(path, cache, key, "");
  entry_path(unfinished, cache, key, ".XXXXXX");
  make_folders(cache);
  int file = mkstemp(unfinished);
  if (file < 0)
    return;
  fcntl(file, F_SETFD, FD_CLOEXEC);
  header head = header_for(key, data, size);
  bool whole =
      write(file, &head, sizeof head) == sizeof head && write(file, data, size) == (ssize_t)size;
  if (close(file) != 0 || !whole || rename(unfinished, path) != 0)
    unlink(unfinished);
  enforce_limit(cache);
}

int disk_cache_claim(const disk_cache *cache, cache_key key) {
  char entry[PATH_ROOM], path[PATH_ROOM];
  entry_path(entry, cache, key, "");
  entry_path(path, cache, key, CLAIM);
  if (!may_write(cache, sizeof(header)) || access(entry, F_OK) == 0)
    return -1;
  make_folders(cache);
  int claim = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW, S_IRUSR | S_IWUSR);
  if (claim < 0)
    return -1;
  /* Where the file system has no locks, everyone builds. */
  if (flock(claim, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    close(claim);
  else if (access(entry, F_OK) == 0) /* Its maker has finished since. */
    disk_cache_end_claim(cache, key, claim);
  else
    return claim;
  return -1;
}

void disk_cache_end_claim(const disk_cache *cache, cache_key key, int claim) {
  char path[PATH_ROOM];
  entry_path(path, cache, key, CLAIM);
  unlink(path);
  close(claim);
}

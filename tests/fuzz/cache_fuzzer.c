/*
 * Damage to an entry of the kernel cache. An input's first byte cuts the file's end off, and the
 * others flip its bits or lengthen it, so that inputs stay near a sound entry of any format.
 */
#include "fuzzer.h"
#include "runtime/compile/disk_cache.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

static const unsigned char binary[] = "What a driver gave.";
static const cache_key key = {{1, 2}};
static disk_cache cache;
static text_buffer folder, path, sound;

static void remove_cache(void) {
  unlink(path.data);
  rmdir(folder.data);
}

static void open_cache(void) {
  const char *temporary = getenv("TMPDIR");
  text_printf(&folder, "%s/clops-fuzz-XXXXXX", temporary ? temporary : "/tmp");
  EXPECT(mkdtemp(folder.data));
  disk_cache_open(&cache, folder.data, 0);
  disk_cache_store(&cache, key, binary, sizeof binary);
  DIR *listing = opendir(folder.data);
  EXPECT(listing);
  for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
    if (*entry->d_name != '.')
      text_printf(&path, "%s/%s", folder.data, entry->d_name);
  closedir(listing);
  sound = read_whole_file(path.data);
  atexit(remove_cache);
}

static void overwrite_entry(const char *bytes, size_t size) {
  FILE *file = fopen(path.data, "r+b");
  EXPECT(file && fwrite(bytes, 1, size, file) == size && fflush(file) == 0);
  EXPECT(ftruncate(fileno(file), (off_t)size) == 0 && fclose(file) == 0);
}

/* The file must be just what storing its contents writes. */
static void expect_sound(const char *bytes, size_t size, const unsigned char *loaded,
                         size_t length) {
  disk_cache_store(&cache, key, loaded, length);
  text_buffer stored = read_whole_file(path.data);
  EXPECT(stored.length == size && memcmp(stored.data, bytes, size) == 0);
  free(stored.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0)
    return 0;
  if (!path.data)
    open_cache();
  size_t whole = size - 1 > sound.length ? size - 1 : sound.length;
  size_t kept = whole - data[0] % (whole + 1), length = 0;
  char *bytes = memcpy(allocate(whole, 1), sound.data, sound.length);
  for (size_t i = 1; i < size; i++)
    bytes[i - 1] = (char)(bytes[i - 1] ^ data[i]);
  overwrite_entry(bytes, kept);
  unsigned char *loaded = disk_cache_load(&cache, key, &length);
  if (loaded)
    expect_sound(bytes, kept, loaded, length);
  else
    EXPECT(kept != sound.length || memcmp(bytes, sound.data, kept) != 0);
  free(loaded);
  free(bytes);
  return 0;
}

/* Whatever happens to the cache's entries or to its folder costs only builds. */
#include "scratch.h"
#include "workload.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

/* Runs a context on this folder, or on the default one, and returns what it built from source. */
static int64_t builds_with(const char *folder) {
  int64_t before = mock.compilations;
  clops_context *context = open_context((clops_context_options){.cache_dir = folder});
  clops_tensor numbers = counting_tensor(context, CLOPS_INTS(4));
  ASSERT_OK(clops_relu(context, &numbers, &numbers));
  clops_tensor_release(&numbers);
  clops_context_release(context);
  return mock.compilations - before;
}

static void assert_built_once(const char *folder) {
  ck_assert_int_eq(builds_with(folder), 1);
  ck_assert_int_eq(builds_with(folder), 0);
}

static void assert_always_built(const char *folder) {
  ck_assert_int_eq(builds_with(folder) + builds_with(folder), 2);
}

static struct stat status_of(const char *path) {
  struct stat status;
  ck_assert_int_eq(stat(path, &status), 0);
  return status;
}

static scratch home;
static const char *folder;
static char entry[1024];

/* Makes a folder with one entry. */
static void set_up(void) {
  home = scratch_create();
  folder = scratch_path(&home, "cache");
  assert_built_once(folder);
  glob_t files = files_in(folder);
  ck_assert_uint_eq(files.gl_pathc, 1);
  snprintf(entry, sizeof entry, "%s", files.gl_pathv[0]);
  globfree(&files);
}

static void tear_down(size_t entries) {
  ck_assert_uint_eq(remove_files(folder), entries);
  scratch_remove(&home);
}

START_TEST(an_entry_cut_or_changed_at_any_byte_is_built_again) {
  set_up();
  for (off_t size = status_of(entry).st_size, place = 0; place < size; place++) {
    flip_bit(entry, place);
    assert_built_once(folder);
    ck_assert_int_eq(truncate(entry, place), 0);
    assert_built_once(folder);
  }
  tear_down(1);
}
END_TEST

START_TEST(another_driver_or_device_gets_entries_of_its_own) {
  set_up();
  const char **parts[] = {&mock.version, &mock.platform_version, &mock.name};
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    const char *old = *parts[i];
    *parts[i] = "another";
    assert_built_once(folder);
    *parts[i] = old;
  }
  ck_assert_int_eq(builds_with(folder), 0);

  /* They are sound entries, but not under this one's name. */
  glob_t files = files_in(folder);
  for (size_t i = 0; i < files.gl_pathc; i++)
    if (strcmp(files.gl_pathv[i], entry) != 0) {
      ck_assert_int_eq(rename(files.gl_pathv[i], entry), 0);
      assert_built_once(folder);
    }
  globfree(&files);
  tear_down(1);
}
END_TEST

START_TEST(what_is_not_a_plain_file_is_passed_over) {
  set_up();
  const char *elsewhere = scratch_path(&home, "elsewhere");
  ck_assert(rename(entry, elsewhere) == 0 && symlink(elsewhere, entry) == 0);
  assert_built_once(folder);
  ck_assert(remove(entry) == 0 && mkfifo(entry, S_IRWXU) == 0);
  assert_built_once(folder);
  ck_assert(remove(entry) == 0 && mkdir(entry, S_IRWXU) == 0);
  assert_always_built(folder);
  tear_down(1);
}
END_TEST

START_TEST(the_folder_is_private_and_so_must_entries_be) {
  umask(0);
  set_up();
  ck_assert_int_eq(status_of(folder).st_mode & 0777, 0700);
  ck_assert_int_eq(status_of(entry).st_mode & 0777, 0600);
  ck_assert_int_eq(chmod(entry, 0620), 0);
  assert_built_once(folder);
  tear_down(1);
}
END_TEST

START_TEST(the_entry_of_another_user_is_passed_over) {
  set_up();
  bool is_given_away = chown(entry, geteuid() + 1, (gid_t)-1) == 0;
  if (is_given_away)
    assert_built_once(folder);
  tear_down(1);
  SKIP_UNLESS(is_given_away, "only root can give a file away");
}
END_TEST

START_TEST(a_read_only_folder_still_serves_its_entries) {
  bool is_root = seteuid(NOBODY) == 0; /* Root would write all the same. */
  set_up();
  ck_assert_int_eq(chmod(folder, 0500), 0);
  ck_assert_int_eq(builds_with(folder), 0);
  mock.version = "2.0";
  assert_always_built(folder);
  ck_assert_int_eq(chmod(folder, 0700), 0);
  tear_down(1);
  ck_assert(!is_root || seteuid(getuid()) == 0);
}
END_TEST

/* Check writes to a file at each assertion, so none is made under these limits. */
static void assert_works_under(int resource, rlim_t most) {
  struct rlimit old;
  uint64_t launches = 0;
  ck_assert_int_eq(getrlimit(resource, &old), 0);
  int failed = setrlimit(resource, &(struct rlimit){most, old.rlim_max});
  clops_status status = workload_round(folder, &launches);
  failed |= setrlimit(resource, &old);
  ck_assert(!failed);
  ASSERT_OK(status);
}

START_TEST(a_full_disk_or_a_limit_leaves_no_scraps) {
  set_up();
  uint64_t launches = 0;
  bool struck = true;
  for (int64_t spared = 0; struck; spared++) {
    remove_files(folder);
    fault_arm((fault){FAULT_FILES, ENOSPC, true}, spared);
    clops_status status = workload_round(folder, &launches);
    struck = fault_disarm();
    ASSERT_OK(status);
    glob_t files = files_in(folder);
    for (size_t i = 0; i < files.gl_pathc; i++)
      ck_assert(ends_with(files.gl_pathv[i], ".clops"));
    globfree(&files);
  }
  remove_files(folder);
  assert_works_under(RLIMIT_FSIZE, 16);
  assert_works_under(RLIMIT_NOFILE, 0);
  tear_down(0);
}
END_TEST

START_TEST(a_context_keeps_its_folder_though_that_goes_or_the_program_moves) {
  set_up();
  ck_assert_int_eq(chdir(home.paths[0]), 0);
  clops_context *context = NULL;
  ASSERT_OK(workload_open("cache", NULL, &context));
  ck_assert(remove(entry) == 0 && remove(folder) == 0);
  ck_assert_int_eq(chdir(scratch_path(&home, "other/")), 0);
  ASSERT_OK(workload_run(context, CLOPS_F32));
  size_t built = statistics_of(context).programs_built;
  clops_context_release(context);
  tear_down(built);
}
END_TEST

START_TEST(the_default_folder_follows_the_environment_or_is_none) {
  home = scratch_create();
  ck_assert_int_eq(chdir(home.paths[0]), 0);
  ck_assert(!unsetenv("CLOPS_CACHE_DIR") && !unsetenv("XDG_CACHE_HOME") && !unsetenv("HOME"));
  assert_always_built(NULL);
  ck_assert(!setenv("HOME", "", 1) && !setenv("XDG_CACHE_HOME", "relative", 1));
  assert_always_built(NULL);
  char too_long[2000] = {0};
  ck_assert_int_eq(setenv("HOME", memset(too_long, '/', sizeof too_long - 1), 1), 0);
  assert_always_built(NULL);
  ck_assert_uint_eq(remove_files(home.paths[0]), 0);

  const char *parent = scratch_path(&home, ".cache");
  folder = scratch_path(&home, ".cache/clops");
  ck_assert_int_eq(setenv("HOME", home.paths[0], 1), 0);
  assert_built_once(NULL);
  ck_assert(!setenv("XDG_CACHE_HOME", parent, 1) && !setenv("HOME", "/dev/null", 1));
  ck_assert_int_eq(builds_with(NULL), 0);
  tear_down(1);
}
END_TEST

SUITE(cache_faults, an_entry_cut_or_changed_at_any_byte_is_built_again,
      another_driver_or_device_gets_entries_of_its_own, what_is_not_a_plain_file_is_passed_over,
      the_folder_is_private_and_so_must_entries_be, the_entry_of_another_user_is_passed_over,
      a_read_only_folder_still_serves_its_entries, a_full_disk_or_a_limit_leaves_no_scraps,
      a_context_keeps_its_folder_though_that_goes_or_the_program_moves,
      the_default_folder_follows_the_environment_or_is_none)

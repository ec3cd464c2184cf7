/* Processes that share a cold cache. */
#include "fixtures.h"
#include "run_clops.h"
#include "scratch.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { PROCESSES = 8 };

/* Its output ends with its exit status, which the shell gives as 128 plus a fatal signal. */
static FILE *start(const char *cache, const char *cases, const char *preload) {
  text_buffer line = {0};
  text_printf(&line,
              "{ CLOPS_CACHE_DIR='%s' LD_PRELOAD=\"$LD_PRELOAD %s\" '%s' eval '%s'; } 2>&1;"
              "echo status $?.",
              cache, preload, BUILD_FOLDER "/clops", cases);
  FILE *output = popen(line.data, "r"); /* NOLINT(cert-env33-c) */
  free(line.data);
  ck_assert_ptr_nonnull(output);
  return output;
}

static void expect_end(FILE *output, const char *result, int status) {
  char text[MAX_OUTPUT], ending[32];
  text[fread(text, 1, sizeof text - 1, output)] = 0;
  pclose(output);
  snprintf(ending, sizeof ending, "status %d.", status);
  expect_part(text, ending);
  expect_part(text, result);
}

static pid_t wait_until_stalled(FILE *output) {
  char line[1024];
  while (fgets(line, sizeof line, output))
    if (starts_with(line, "stalled "))
      return (pid_t)strtol(line + strlen("stalled "), NULL, 10);
  return 0;
}

START_TEST(one_is_killed_while_writing_and_the_rest_are_right) {
  scratch folder = scratch_create();
  const char *cache = scratch_path(&folder, "cache");
  const char *cases = scratch_write(
      &folder, "cases.tsv",
      "aten.mul.Tensor\t((T([4], f32, data=[0, 1, 2, 3]), T([4], f32, data=[0, 1, 2, 3])), {})\n");
  /* It has a head start: were it slower than the rest, it would find the entry and write none. */
  FILE *victim = start(cache, cases, BUILD_FOLDER "/tests/libstalling_writer.so");
  pid_t stalled = wait_until_stalled(victim);
  ck_assert_int_gt(stalled, 0);
  FILE *others[PROCESSES - 1];
  for (size_t i = 0; i < COUNT_OF(others); i++)
    others[i] = start(cache, cases, "");
  ck_assert_int_eq(kill(stalled, SIGKILL), 0);
  expect_end(victim, "", 128 + SIGKILL);
  for (size_t i = 0; i < COUNT_OF(others); i++)
    expect_end(others[i], "[0.0,1.0,4.0,9.0]", 0);

  clops_context *context = open_context((clops_context_options){.cache_dir = cache});
  run_one_kernel(context);
  ck_assert_uint_eq(statistics_of(context).programs_built, 0);
  clops_context_release(context);
  ck_assert_uint_eq(remove_files(cache), 2); /* The entry, and the half that was left. */
  scratch_remove(&folder);
}
END_TEST

SUITE(processes, one_is_killed_while_writing_and_the_rest_are_right)

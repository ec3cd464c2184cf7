/* Finds, reads and counts the cases of the data-driven suites. */
#include "case_files.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_ECHO = 400 };

bool is_asked_for(const char *variable) {
  const char *value = getenv(variable);
  return value && strcmp(value, "1") == 0;
}

bool is_full_run(void) {
  return is_asked_for("CLOPS_TEST_FULL");
}

bool spares_builds(void) {
  clops_device_info device = {.size = sizeof device};
  ASSERT_OK(clops_context_device(test_context(), &device));
  return strstr(device.platform, "Portable Computing Language") && !is_full_run() &&
         !is_asked_for("CLOPS_TEST_SLOW");
}

void skip_if_builds_are_slow(void) {
  SKIP_UNLESS(!spares_builds(),
              "PoCL builds a GPU's work shapes slowly, so they are for CLOPS_TEST_SLOW=1");
}

void read_cases(case_list *list, const char *path) {
  problem why;
  ck_assert_msg(case_list_read(list, path, &why), "%s", why.text);
}

static glob_t find_files(const char *folder, const char *family) {
  text_buffer pattern = {0};
  glob_t found = {0};
  for (const char *letter = TESTDATA; *letter; letter++) /* The path is no pattern. */
    text_printf(&pattern, "%s%c", strchr("*?[\\", *letter) ? "\\" : "", *letter);
  text_printf(&pattern, "/%s/%s.tsv", folder, family);
  glob(pattern.data, 0, NULL, &found);
  free(pattern.data);
  return found;
}

void read_every_family(case_list *list, const char *folder) {
  glob_t found = find_files(folder, "*");
  for (size_t i = 0; i < found.gl_pathc; i++)
    read_cases(list, found.gl_pathv[i]);
  globfree(&found);
}

void for_each_family(const char *folder, void (*visit)(const char *path, case_tally *tally),
                     case_tally *tally) {
  const char *family = getenv("CLOPS_TEST_FAMILY");
  if (!family || !*family)
    family = "*";
  glob_t anywhere = find_files("*", family), here = find_files(folder, family);
  ck_assert_msg(anywhere.gl_pathc > 0, "testdata/ has no family '%s'", family);
  for (size_t i = 0; i < here.gl_pathc; i++)
    visit(here.gl_pathv[i], tally);
  bool has_file = here.gl_pathc > 0;
  globfree(&anywhere);
  globfree(&here);
  SKIP_UNLESS(has_file || strcmp(family, "*") == 0, "testdata/%s has no %s.tsv", folder, family);
}

const clops_operator *bind_row(test_case *row, case_tally *tally) {
  const clops_operator *op = NULL;
  problem why;
  if (clops_operator_find(row->op, &op))
    problem_set(&why, "%s", clops_last_error());
  else if (case_arguments_bind(&row->arguments, op, &why))
    return op;
  count_failure(tally, row, "reading it", why.text);
  return NULL;
}

void count_failure(case_tally *tally, const test_case *row, const char *variant, const char *why) {
  printf("%s:%zu: %s %.*s\n  %s: %s\n", row->file, row->line, row->op, LONGEST_ECHO, row->args,
         variant, why);
  tally->failed++;
}

static bool needs_missing_f64(const test_case *row) {
  clops_device_info device = {.size = sizeof device};
  ASSERT_OK(clops_context_device(test_context(), &device));
  return !(device.features & CLOPS_FEATURE_FP64) &&
         (strstr(row->args, "f64") || strstr(row->args, "float64") || strstr(row->args, "c128"));
}

void count_outcome(case_tally *tally, const test_case *row, const char *variant,
                   const check_outcome *outcome) {
  if (outcome->verdict == VERDICT_PASS)
    tally->passed++;
  else if (outcome->verdict == VERDICT_UNSUPPORTED && needs_missing_f64(row))
    tally->skipped++;
  else
    count_failure(tally, row, variant, outcome->why.text);
}

void assert_all_passed(const char *what, const case_tally *tally) {
  printf("%s: %zu passed, %zu failed, %zu skipped\n", what, tally->passed, tally->failed,
         tally->skipped);
  ck_assert_msg(tally->failed == 0, "%s: %zu failed", what, tally->failed);
  ck_assert_msg(tally->passed + tally->skipped > 0, "%s: there are no cases", what);
  SKIP_UNLESS(tally->passed > 0, "%s: every case needs f64, which the device lacks", what);
}

/* Reads cases from files, folders and standard input. */
#include "cases/decode.h"
#include "cases/rows.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_MIB = 256, CHUNK_BYTES = 1 << 16 };

/* One call of case_list_read. */
typedef struct search {
  case_list *list;
  problem *why;
  problem no_text; /* About a binary file, which matters only if no other has cases. */
} search;

/* The folders that lead to the one being read. */
typedef struct ancestor {
  const struct stat *folder;
  const struct ancestor *parent;
} ancestor;

static bool fail_with_errno(problem *why, const char *path) {
  return problem_set(why, "%s: %s", path, strerror(errno));
}

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* The dataset calls the trace timm_train/resnet18_training.txt "TIMM/resnet18". */
static char *model_of_trace(const char *path) {
  static const char *const suites[][2] = {
      {"hf_train", "HuggingFace"}, {"timm_train", "TIMM"}, {"torchbench_train", "TorchBench"}};
  const char *name = base_name(path);
  char *folder = copy_substring(path, (size_t)(name - path));
  for (size_t length = strlen(folder); length > 0 && folder[length - 1] == '/'; length--)
    folder[length - 1] = '\0';
  char working[PATH_MAX];
  bool is_here = (!*folder || strcmp(folder, ".") == 0) && getcwd(working, sizeof working);
  const char *suite = base_name(is_here ? working : folder);
  for (size_t i = 0; i < COUNT_OF(suites); i++)
    if (strcmp(suite, suites[i][0]) == 0)
      suite = suites[i][1];
  const char *dot = strrchr(name, '.');
  text_buffer model = {0};
  text_printf(&model, "%s/", suite);
  text_append(&model, name, dot ? (size_t)(dot - name) : strlen(name));
  if (ends_with(model.data, "_training"))
    model.data[model.length - strlen("_training")] = '\0';
  free(folder);
  return model.data;
}

static bool read_bytes(FILE *stream, const char *name, text_buffer *bytes, problem *why) {
  const size_t most = (size_t)MAX_FILE_MIB << 20;
  struct stat status;
  bool is_known_large = fstat(fileno(stream), &status) == 0 && status.st_size > (off_t)most;
  char chunk[CHUNK_BYTES];
  do {
    text_append(bytes, chunk, fread(chunk, 1, sizeof chunk, stream));
    if (is_known_large || bytes->length > most)
      return problem_set(why, "%s: a case file has at most %d MiB", name, MAX_FILE_MIB);
  } while (!feof(stream) && !ferror(stream));
  return !ferror(stream) || fail_with_errno(why, name);
}

static bool is_named_as_text(const char *name) {
  return ends_with(name, ".txt") || ends_with(name, ".tsv") || ends_with(name, ".csv");
}

static bool read_stream(search *job, FILE *stream, const char *name, const char *trace_model) {
  text_buffer bytes = {0};
  bool well = read_bytes(stream, name, &bytes, job->why);
  char *text = well ? decode_text(bytes.data, bytes.length, &job->no_text) : NULL;
  if (text)
    well = read_rows(job->list, text, name, trace_model, job->why);
  else if (well && is_named_as_text(name))
    well = problem_set(job->why, "%s: %s", name, job->no_text.text);
  else if (well)
    problem_set(&job->no_text, "%s: %s", name, job->no_text.text);
  free(text);
  free(bytes.data);
  return well;
}

static bool read_file(search *job, const char *path) {
  FILE *stream = fopen(path, "rb");
  if (!stream)
    return fail_with_errno(job->why, path);
  char *model = model_of_trace(path);
  bool well = read_stream(job, stream, path, model);
  free(model);
  (void)fclose(stream);
  return well;
}

/* Notes, results and scripts quote cases, but are no case files. */
static int may_hold_cases(const struct dirent *entry) {
  static const char *const prefixes[] = {".", "README", "LICENSE", "NOTICE", "COPYING"};
  static const char *const suffixes[] = {".md", ".json", ".jsonl", ".html", ".py", ".sh", "~"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (strncasecmp(entry->d_name, prefixes[i], strlen(prefixes[i])) == 0)
      return false;
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    if (ends_with(entry->d_name, suffixes[i]))
      return false;
  return true;
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static bool read_path(search *job, const char *path, const ancestor *parent) {
  struct stat status;
  if (stat(path, &status) != 0)
    return fail_with_errno(job->why, path);
  if (!S_ISDIR(status.st_mode))
    return (parent && !S_ISREG(status.st_mode)) || read_file(job, path);
  for (const ancestor *above = parent; above; above = above->parent)
    if (above->folder->st_dev == status.st_dev && above->folder->st_ino == status.st_ino)
      return true; /* A link back up. */
  struct dirent **entries;
  int count = scandir(path, &entries, may_hold_cases, compare_names);
  if (count < 0)
    return fail_with_errno(job->why, path);
  bool well = true;
  for (int i = 0; i < count; i++) {
    text_buffer inner = {0};
    text_printf(&inner, "%s%s%s", path, ends_with(path, "/") ? "" : "/", entries[i]->d_name);
    well = well && read_path(job, inner.data, &(ancestor){&status, parent});
    free(inner.data);
    free(entries[i]);
  }
  free(entries);
  return well;
}

bool case_list_read(case_list *list, const char *path, problem *why) {
  search job = {.list = list, .why = why};
  size_t before = list->count;
  bool is_input = strcmp(path, "-") == 0;
  const char *name = is_input ? "standard input" : path;
  if (!(is_input ? read_stream(&job, stdin, name, "") : read_path(&job, path, NULL)))
    return false;
  if (list->count > before)
    return true;
  if (job.no_text.text[0])
    return problem_set(why, "%s", job.no_text.text);
  return problem_set(why,
                     "%s: found no case; a row is an operator, a tab and its arguments, such as "
                     "`aten.mul.Tensor\t((T([2, 3], f16), 0.5), {})`",
                     name);
}

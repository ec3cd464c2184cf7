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

/* The folders that lead to the one being read. */
typedef struct ancestor {
  const struct stat *folder;
  const struct ancestor *parent;
} ancestor;

static bool fail_with_errno(problem *why, const char *path) {
  return problem_set(why, "%s: %s", path, strerror(errno));
}

static bool is_same_file(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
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

static bool read_bytes(FILE *stream, const case_file *file, text_buffer *bytes, problem *why) {
  const size_t most = (size_t)MAX_FILE_MIB << 20;
  char chunk[CHUNK_BYTES];
  do {
    text_append(bytes, chunk, fread(chunk, 1, sizeof chunk, stream));
    if (file->status.st_size > (off_t)most || bytes->length > most)
      return problem_set(why, "%s: a case file has at most %d MiB", file->name, MAX_FILE_MIB);
  } while (!feof(stream) && !ferror(stream));
  return !ferror(stream) || fail_with_errno(why, file->name);
}

static case_file *add_file(case_list *list, const char *name) {
  list->files =
      grow_array(list->files, &list->file_capacity, list->file_count + 1, sizeof(case_file));
  list->files[list->file_count] = (case_file){.name = copy_string(name)};
  return &list->files[list->file_count++];
}

static bool read_stream(case_list *list, FILE *stream, const char *name, const char *trace_model,
                        problem *why) {
  case_file *file = add_file(list, name);
  size_t before = list->count;
  text_buffer bytes = {0};
  bool well = (fstat(fileno(stream), &file->status) == 0 || fail_with_errno(why, name)) &&
              read_bytes(stream, file, &bytes, why);
  char *text = well ? decode_text(bytes.data, bytes.length, why) : NULL;
  if (well)
    well = text ? read_rows(list, text, name, trace_model, why)
                : problem_set(why, "%s: %s", name, why->text);
  file->has_cases = list->count > before;
  free(text);
  free(bytes.data);
  return well;
}

static bool read_file(case_list *list, const char *path, problem *why) {
  FILE *stream = fopen(path, "rb");
  if (!stream)
    return fail_with_errno(why, path);
  char *model = model_of_trace(path);
  bool well = read_stream(list, stream, path, model, why);
  free(model);
  (void)fclose(stream);
  return well;
}

static int is_worth_a_look(const struct dirent *entry) {
  static const char *const prefixes[] = {".",      "README",  "LICENSE",
                                         "NOTICE", "COPYING", "Thumbs.db"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (strncasecmp(entry->d_name, prefixes[i], strlen(prefixes[i])) == 0)
      return false;
  return true;
}

/* Notes, results and scripts quote cases, but are no case files. Nor are pictures. */
static bool is_named_as_no_case_file(const char *path) {
  static const char *const suffixes[] = {".md", ".json", ".jsonl", ".html", ".py",  ".pyc", ".sh",
                                         "~",   ".png",  ".jpg",   ".jpeg", ".gif", ".pdf"};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++)
    if (ends_with(path, suffixes[i]))
      return true;
  return false;
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it. */
static bool read_path(case_list *list, const char *path, const ancestor *parent, problem *why) {
  if (parent && is_named_as_no_case_file(path))
    return add_file(list, path) != NULL;
  struct stat status;
  if (stat(path, &status) != 0)
    return fail_with_errno(why, path);
  if (!S_ISDIR(status.st_mode))
    return parent && !S_ISREG(status.st_mode) ? add_file(list, path) != NULL
                                              : read_file(list, path, why);
  for (const ancestor *above = parent; above; above = above->parent)
    if (is_same_file(above->folder, &status))
      return true; /* A link back up. */
  struct dirent **entries;
  int count = scandir(path, &entries, is_worth_a_look, compare_names);
  if (count < 0)
    return fail_with_errno(why, path);
  bool well = true;
  for (int i = 0; i < count; i++) {
    text_buffer inner = {0};
    text_printf(&inner, "%s%s%s", path, ends_with(path, "/") ? "" : "/", entries[i]->d_name);
    well = well && read_path(list, inner.data, &(ancestor){&status, parent}, why);
    free(inner.data);
    free(entries[i]);
  }
  free(entries);
  return well;
}

bool case_list_read(case_list *list, const char *path, problem *why) {
  size_t before = list->count;
  bool is_input = strcmp(path, "-") == 0;
  const char *name = is_input ? "standard input" : path;
  if (!(is_input ? read_stream(list, stdin, name, "", why) : read_path(list, path, NULL, why)))
    return false;
  if (list->count > before)
    return true;
  return problem_set(why,
                     "%s: found no case; a row is an operator, a tab and its arguments, such as "
                     "`aten.mul.Tensor\t((T([2, 3], f16), 0.5), {})`",
                     name);
}

const char *case_list_file(const case_list *list, const struct stat *file) {
  for (size_t i = 0; i < list->file_count; i++)
    if (is_same_file(&list->files[i].status, file))
      return list->files[i].name;
  return NULL;
}

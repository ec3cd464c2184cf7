/* Writes an output beside the file that it replaces, and then renames it. */
#include "cli/output_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static bool cannot_write(const output_file *output, problem *why) {
  return problem_set(why, "cannot write %s: %s", output->path, strerror(errno));
}

/* The path of `name` in the folder that holds `path`. */
static char *beside(const char *path, const char *name) {
  const char *slash = strrchr(path, '/');
  text_buffer joined = {0};
  text_printf(&joined, "%.*s%s", slash && *name != '/' ? (int)(slash - path) + 1 : 0, path, name);
  return joined.data;
}

/* /dev/stdout leads to one. A file behind it is the shell's, and must not be replaced. */
static bool names_descriptor(const char *path) {
  return starts_with(path, "/dev/fd/") || starts_with(path, "/proc/");
}

/* Unlike realpath, it also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path) {
  char *target = copy_string(path), link[PATH_MAX];
  for (int i = 0; i < MOST_LINKS && !names_descriptor(target); i++) {
    ssize_t length = readlink(target, link, sizeof link - 1);
    if (length < 0)
      break;
    link[length] = '\0';
    char *next = beside(target, link);
    free(target);
    target = next;
  }
  return target;
}

/* The caller frees the name, after a failure too. */
static FILE *open_draft(const output_file *output, char **name) {
  *name = beside(output->target, ".clops-XXXXXX");
  int file = mkstemp(*name);
  return file < 0 ? NULL : fdopen(file, "w");
}

static bool can_open_draft(const output_file *output, problem *why) {
  char *name = NULL;
  FILE *draft = open_draft(output, &name);
  bool can = draft || cannot_write(output, why);
  if (draft) {
    (void)fclose(draft);
    (void)remove(name);
  }
  free(name);
  return can;
}

bool output_open(output_file *output, const char *path, const case_list *inputs, problem *why) {
  *output = (output_file){.path = path};
  if (strcmp(path, "-") == 0) {
    output->stream = stdout;
    return true;
  }
  struct stat *kept = &output->kept;
  bool exists = stat(path, kept) == 0;
  if (!exists && errno != ENOENT)
    return cannot_write(output, why);
  const char *input = exists && S_ISREG(kept->st_mode) ? case_list_file(inputs, kept) : NULL;
  if (input)
    return problem_set(why, "will not write %s: it is also an input, read as %s", path, input);
  output->target = follow_links(path);
  if ((exists && !S_ISREG(kept->st_mode)) || names_descriptor(output->target)) {
    output->stream = fopen(path, "a");
    return output->stream || cannot_write(output, why);
  }
  if (exists && access(path, W_OK) != 0) /* A rename would not ask. */
    return cannot_write(output, why);
  if (!exists) {
    mode_t mask = umask(0);
    umask(mask);
    *kept = (struct stat){.st_mode = 0666 & ~mask, .st_uid = (uid_t)-1, .st_gid = (gid_t)-1};
  }
  return can_open_draft(output, why);
}

static bool put_line(FILE *stream, const char *line) {
  return fputs(line, stream) >= 0 && fputc('\n', stream) != EOF && fflush(stream) == 0;
}

/* As far as it may: only root can give a file away, and some file systems have no permissions. */
static void keep_access(int file, const struct stat *kept) {
  if (fchown(file, kept->st_uid, kept->st_gid) != 0)
    (void)!fchown(file, (uid_t)-1, kept->st_gid);
  (void)fchmod(file, kept->st_mode & 0777);
}

bool output_write_line(output_file *output, const char *line, problem *why) {
  if (output->stream) {
    (void)fflush(stdout); /* It may lead to the same place. */
    return put_line(output->stream, line) || cannot_write(output, why);
  }
  char *name = NULL;
  FILE *draft = open_draft(output, &name);
  bool is_whole =
      (draft && put_line(draft, line) && fsync(fileno(draft)) == 0) || cannot_write(output, why);
  if (draft) {
    keep_access(fileno(draft), &output->kept);
    (void)fclose(draft);
  }
  if (draft && !is_whole)
    (void)remove(name);
  bool is_in_place = is_whole && rename(name, output->target) == 0;
  if (is_whole && !is_in_place)
    problem_set(why, "cannot replace %s: %s; the results are in %s", output->path, strerror(errno),
                name);
  free(name);
  return is_in_place;
}

void output_close(output_file *output) {
  if (output->stream && output->stream != stdout)
    (void)fclose(output->stream);
  free(output->target);
}

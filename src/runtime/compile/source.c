/* Resolving #include among the embedded files, since drivers can only look on disk. */
#include "runtime/compile/source.h"

#include <stdio.h>
#include <string.h>

enum { MOST_FILES = 64 };

typedef struct assembly {
  text *source;
  const embedded_file *pasted[MOST_FILES];
  int count;
} assembly;

static const embedded_file *find_file(const char *path, size_t length) {
  for (const embedded_file *file = kernel_files; file->path; file++)
    if (strncmp(file->path, path, length) == 0 && !file->path[length])
      return file;
  return NULL;
}

static clops_status include(assembly *program, const char *path, size_t length);

static clops_status paste(assembly *program, const embedded_file *file) {
  static const char directive[] = "#include \"";
  text_add(program->source, "#line 1 \"%s\"\n", file->path);
  int number = 1;
  for (const char *line = file->text; *line; number++) {
    size_t end = strcspn(line, "\n");
    if (strncmp(line, directive, sizeof directive - 1) == 0) {
      const char *included = line + sizeof directive - 1;
      TRY(include(program, included, strcspn(included, "\"\n")));
      text_add(program->source, "#line %d \"%s\"\n", number + 1, file->path);
    } else {
      text_add(program->source, "%.*s\n", (int)end, line);
    }
    line += end + (line[end] == '\n');
  }
  return program->source->failed ? OUT_OF_HOST_MEMORY() : CLOPS_OK;
}

static clops_status include(assembly *program, const char *path, size_t length) {
  const embedded_file *file = find_file(path, length);
  if (!file || program->count == MOST_FILES)
    return FAILURE(CLOPS_ERROR_BUILD, "cannot include cl/%.*s", (int)length, path);
  for (int i = 0; i < program->count; i++)
    if (program->pasted[i] == file)
      return CLOPS_OK;
  program->pasted[program->count++] = file;
  return paste(program, file);
}

clops_status source_append(text *source, const char *kernel) {
  char path[128];
  snprintf(path, sizeof path, "%s.cl", kernel);
  return include(&(assembly){.source = source}, path, strlen(path));
}

clops_status source_append_generated(text *source, const char *name, const char *generated) {
  return paste(&(assembly){.source = source}, &(embedded_file){name, generated});
}

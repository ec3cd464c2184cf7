/* An output file, written so that none is lost: neither the earlier output, nor an input. */
#ifndef CLI_OUTPUT_FILE_H
#define CLI_OUTPUT_FILE_H

#include "cases/case.h"
#include "os/file.h"

#include <stdio.h>

typedef struct output_file {
  const char *path; /* As the user gave it. */
  FILE *stream;     /* Of standard output, a device or a pipe. */
  char *target;     /* Or else the file that the path's links lead to, */
  os_access kept;   /* and the owner and permissions that it is to have. */
} output_file;

/*
 * Changes no file, but fails if `path` cannot be written or is a file of `inputs`. "-" is standard
 * output. Call it before any thread starts, and close the output after a failure too.
 */
bool output_open(output_file *output, const char *path, const case_list *inputs, problem *why);

/* Makes this line all that a file holds. The old file goes only once the new one is on the disk. */
bool output_write_line(output_file *output, const char *line, problem *why);

void output_close(output_file *output);

#endif

/* The text of the harness's program, embedded at build time. */
#ifndef CHECK_KERNEL_FILES_H
#define CHECK_KERNEL_FILES_H

typedef struct embedded_file {
  const char *path;
  const char *text;
} embedded_file;

/* In the order in which they are compiled. A zeroed entry ends the list. */
extern const embedded_file harness_files[];

#endif

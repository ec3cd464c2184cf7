/* `clops ops`: the operators' ATen names, one a line. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

int command_ops(void) {
  size_t count = 0;
  while (clops_operator_at(count))
    count++;
  const char **names = allocate(count, sizeof *names);
  for (size_t i = 0; i < count; i++)
    names[i] = clops_operator_name(clops_operator_at(i));
  qsort(names, count, sizeof *names, compare_names);
  for (size_t i = 0; i < count; i++)
    puts(names[i]);
  free(names);
  return EXIT_ALL_WELL;
}

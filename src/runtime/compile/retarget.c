/* Bringing marked instructions and directives in PTX to life. */
#include "runtime/compile/retarget.h"

#include <string.h>

/* Moves `size` bytes from `from` back to `to`, and what lay between behind them. */
static void move_back(char *to, char *from, size_t size) {
  for (size_t i = 0; i < size; i++) {
    char moved = from[i];
    memmove(to + i + 1, to + i, (size_t)(from - to));
    to[i] = moved;
  }
}

static bool enable_instructions(char *ptx) {
  static const char mark[] = "//SM90A ", target[] = ".target sm_90";
  char *found = strstr(ptx, target), *first = found ? strstr(found, mark) : NULL;
  if (!first)
    return false;
  for (char *at = first; at; at = strstr(at, mark))
    memset(at, ' ', strlen(mark));
  *first = 'a';
  move_back(found + strlen(target), first, 1);
  return true;
}

static bool enable_directive(char *ptx) {
  static const char mark[] = "//HEADER ";
  char *header = strstr(ptx, ".reqntid"), *found = header ? strstr(header, mark) : NULL;
  if (!found)
    return false;
  memset(found, ' ', strlen(mark));
  move_back(header + strcspn(header, "\n"), found, strcspn(found, "\n"));
  return true;
}

bool retarget_ptx(char *ptx) {
  bool has_directive = enable_directive(ptx);
  return enable_instructions(ptx) || has_directive;
}

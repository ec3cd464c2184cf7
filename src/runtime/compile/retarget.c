/* Bringing marked instructions in PTX to life. */
#include "runtime/compile/retarget.h"

#include <string.h>

bool retarget_ptx(char *ptx) {
  static const char mark[] = "//SM90A ", target[] = ".target sm_90";
  char *end_of_target = strstr(ptx, target);
  char *first = end_of_target ? strstr(end_of_target, mark) : NULL;
  if (!first)
    return false;
  for (char *at = first; at; at = strstr(at, mark))
    memset(at, ' ', strlen(mark));
  /* The first mark gives up one of its places for the "a". */
  end_of_target += strlen(target);
  memmove(end_of_target + 1, end_of_target, (size_t)(first - end_of_target));
  *end_of_target = 'a';
  return true;
}

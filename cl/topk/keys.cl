/*
 * Elements, which come as the unsigned integers BITS, turned into keys of which the greatest wins.
 * NaN counts as the greatest number, and the two zeros as equal.
 */
#include "common/lines.cl"
#include "topk/topk.h"

/* The first parameters of every kernel. */
#define SOURCE LINES(INPUT, BITS, in, IN_RANK), topk_task task

typedef struct {
  KEY key, index;
} entry;

INLINE KEY key_of(KEY bits, topk_task task) {
  KEY sign = task.sign, size = bits & (sign - 1);
  KEY of_float = size > (KEY)task.infinity ? sign + (sign - 1)
                 : bits & sign             ? sign - size
                                           : sign + size;
  return (task.infinity ? of_float : bits ^ sign) ^ (KEY)task.inverted;
}

/* Ties go to the lower index, so no two entries of a line are equal. */
INLINE bool precedes(entry a, entry b) {
  return (a.key > b.key) | (a.key == b.key & a.index < b.index);
}

/* A survey of a mask: which of its blocks hide all their scores, and which change none. */
#ifndef ATTENTION_SURVEY_H
#define ATTENTION_SURVEY_H

#include "common/walk.h"

enum { SURVEY_BLOCK = 64 };

/* What a block has. */
enum { SHOWS_SOME = 1, CHANGES_SOME = 2 };

/* For a tile of rows. The mask hides the columns outside the first range, and leaves the second as
 * it is. */
typedef struct mask_span {
  int32_t first, end, first_open, end_open;
} mask_span;

#endif

/* Turns a file's bytes, however they were saved, into plain text. */
#ifndef CASES_DECODE_H
#define CASES_DECODE_H

#include "cases/support.h"

/*
 * Returns valid UTF-8 with "\n" for every line end and no byte-order mark, which the caller frees,
 * or NULL if the bytes are no text. They may be UTF-8, UTF-16 or Latin-1.
 */
char *decode_text(const char *bytes, size_t size, problem *why);

#endif

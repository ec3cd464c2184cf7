/* The tokens of Python's notation: punctuation, names, numbers and strings. */
#ifndef CASES_SCANNER_H
#define CASES_SCANNER_H

#include "cases/case.h"

/* Each function first passes over spaces. After a failure, `at` is where the problem lies. */
typedef struct scanner {
  const char *at;
  problem *why;
} scanner;

/* The next character, which stays unread. */
char scan_peek(scanner *in);

/* Reads `token` if it comes next. A name must match whole. */
bool scan_accept(scanner *in, const char *token);

/* Likewise, and it is a problem if it does not. */
bool scan_expect(scanner *in, const char *token);

/* Sets the problem "expected `what`, found ...", and returns false. */
bool scan_expected(scanner *in, const char *what);

/* Reads a number, True or False. Returns its kind, or CLOPS_KIND_DEFAULT and sets the problem. */
clops_kind scan_number(scanner *in, case_number *number);

/* Reads a quoted string, which the caller frees. NULL is a problem. */
char *scan_string(scanner *in);

/* The length of the name, dots included, that begins `text`. */
size_t name_length(const char *text);

#endif

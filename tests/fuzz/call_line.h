/*
 * An input of the call fuzzer is lines of `OPERATOR<tab>ARGUMENTS`, as in a case file, so that test
 * data seeds it and a finding can be read. `<tab>TENSOR FIELD VALUE` may follow, for what the
 * notation refuses, such as a negative stride or a rank of 9.
 */
#ifndef TESTS_FUZZ_CALL_LINE_H
#define TESTS_FUZZ_CALL_LINE_H

#include "cases/case.h"

/* Fields are numbered: the dtype, the rank, the offset, the sizes, the strides. */
enum { TENSOR_FIELDS = 3 + 2 * CLOPS_MAX_RANK };

typedef struct damage {
  bool is_done;
  int64_t tensor, field, value;
} damage;

typedef struct call_line {
  const clops_operator *op;
  case_arguments arguments; /* Bound. */
  damage damage;
} call_line;

/* Cuts up `text`. False if it is no call; else the caller frees the arguments. */
bool call_line_parse(char *text, call_line *line);

/* The caller frees the text. */
char *call_line_text(const call_line *line);

void damage_apply(damage harm, case_call *call);

#endif

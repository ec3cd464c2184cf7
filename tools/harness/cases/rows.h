/* Finds the cases in a file's text, whatever its layout. */
#ifndef CASES_ROWS_H
#define CASES_ROWS_H

#include "cases/case.h"

/* Appends the rows of decoded text. `file` is for messages; `trace_model` for rows of a trace. */
bool read_rows(case_list *list, const char *text, const char *file, const char *trace_model,
               problem *why);

#endif

/* PyTorch's answer to one case: a line of a file that tools/dev/regenerate_answers.py wrote. */
#ifndef TESTS_PYTORCH_ANSWER_H
#define TESTS_PYTORCH_ANSWER_H

#include "reference/call.h"

#include <cjson/cJSON.h>

/* NULL if the line is not JSON. */
cJSON *answer_parse(const char *line);

/*
 * Whether a reference that has run in full states what PyTorch gave. `slack` is an error, relative
 * to the larger of 1 and the value, that an answer to an inexact result may have of its own.
 */
bool answer_fits_reference(const cJSON *answer, const clops_operator *op, reference_call *call,
                           double slack, problem *why);

/* Whether the library's results have PyTorch's strides, where the answer has any. */
bool answer_fits_strides(const cJSON *answer, const clops_results *results, problem *why);

#endif

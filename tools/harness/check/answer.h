/* PyTorch's answer to one case: a line of a file that tools/dev/regenerate_answers.py wrote. */
#ifndef CHECK_ANSWER_H
#define CHECK_ANSWER_H

#include "reference/call.h"

#include <cjson/cJSON.h>

/* NULL if the line is not JSON. */
cJSON *answer_parse(const char *line);

/*
 * Whether the reference states what PyTorch gave, or refuses as it did. `slack` is an error,
 * relative to the larger of 1 and the value, that an answer to an inexact result may have itself.
 */
bool answer_fits_reference(const cJSON *answer, const clops_operator *op,
                           const case_arguments *bound, sample_budget budget, double slack,
                           problem *why);

/* Whether the library's results have PyTorch's strides, where the answer has any. */
bool answer_fits_strides(const cJSON *answer, const clops_results *results, problem *why);

#endif

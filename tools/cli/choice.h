/* The cases that a command line chooses. */
#ifndef CLI_CHOICE_H
#define CLI_CHOICE_H

#include "cases/case.h"
#include "cli/options.h"

/* Returns an exit status, having explained any other than EXIT_ALL_WELL. */
int load_cases(case_list *list, const cli_options *options, bool distinct);

#endif

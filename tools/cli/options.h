/* Reads the command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "cli/cli.h"

/* Reads what follows a command that takes cases. Free the options after a failure too. */
bool options_parse(const char *command, int count, char **words, cli_options *options,
                   problem *why);

void options_free(cli_options *options);

#endif

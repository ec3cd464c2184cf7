/*
 * Building a run's programs in several processes, which share the disk cache. Most drivers build
 * one program at a time in a process, however many threads ask.
 */
#ifndef CLI_BUILDERS_H
#define CLI_BUILDERS_H

#include "cli/cli.h"

/* Forks processes that sleep. Call it before any OpenCL call, since no driver survives a fork. */
void builders_start(cli_run *run);

/* Prepares every case, and wakes them if a program is missing. A dead one costs only time. */
void builders_build(cli_run *run);

/* Waits until all have ended. It may be called again. */
void builders_stop(cli_run *run);

#endif

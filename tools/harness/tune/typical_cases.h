/* The text of typical_cases.tsv, embedded at build time: what `clops tune` runs without a PATH. */
#ifndef TUNE_TYPICAL_CASES_H
#define TUNE_TYPICAL_CASES_H

#include "check/kernel_files.h"

extern const embedded_file typical_cases[];

#endif

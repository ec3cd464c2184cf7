/* The text of dataset_operators.txt, embedded at build time: the dataset's operators, one a line.
 */
#ifndef CLI_DATASET_OPERATORS_H
#define CLI_DATASET_OPERATORS_H

#include "check/kernel_files.h"

extern const embedded_file dataset_operators[];

#endif

/* The options that programs are built with. */
#ifndef RUNTIME_COMPILE_OPTIONS_H
#define RUNTIME_COMPILE_OPTIONS_H

#include "core/text.h"
#include "runtime/device/device.h"

const char *build_options(const device *target);

/* Adds the definitions that tell a kernel what those options do. */
void define_options(text *source, const device *target);

#endif

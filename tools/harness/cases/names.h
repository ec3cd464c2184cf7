/* The notation's names for dtypes, layouts and memory formats. */
#ifndef CASES_NAMES_H
#define CASES_NAMES_H

#include <clops/clops.h>

/* Finds what `length` characters name. A string in `value` is borrowed, and never goes away. */
bool named_value_find(const char *name, size_t length, clops_value *value);

/* The name of a dtype, a memory format or a layout's string, else NULL. */
const char *named_value_name(const clops_value *value);

#endif

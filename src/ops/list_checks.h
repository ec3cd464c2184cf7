/* Checks that operators on lists of tensors share. */
#ifndef OPS_LIST_CHECKS_H
#define OPS_LIST_CHECKS_H

#include "core/layout.h"

clops_status check_has_entries(clops_tensors self);

/* Refuses a list whose tensors differ from those of `self` in number, dtype or shape. */
clops_status check_entries(const char *name, clops_tensors list, clops_tensors self);

/* Gives the element of a tensor that must have just one, as a tensor without dimensions. */
clops_status lone_element(const char *name, const clops_tensor *tensor, clops_dtype dtype,
                          clops_tensor *element);

#endif

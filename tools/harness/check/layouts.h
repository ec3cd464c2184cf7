/* Seeded random layouts. */
#ifndef CHECK_LAYOUTS_H
#define CHECK_LAYOUTS_H

#include <clops/tensor.h>

/*
 * Gives a tensor of the same shape other strides and another offset: permuted, padded, stepped and,
 * if `may_broadcast`, with stride 0 here and there.
 */
void randomize_layout(clops_tensor *layout, uint32_t seed, bool may_broadcast);

#endif

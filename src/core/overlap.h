/*
 * Whether views share memory. The answers are exact, except that strides too tangled to settle
 * quickly count as overlapping.
 */
#ifndef CORE_OVERLAP_H
#define CORE_OVERLAP_H

#include <clops/tensor.h>

bool overlaps_itself(const clops_tensor *tensor);

/* For two views of one buffer. Interleaved views, such as two channel slices, do not overlap. */
bool views_overlap(const clops_tensor *a, const clops_tensor *b);

/* For two views of one buffer: whether each index names the same bytes in both. */
bool views_coincide(const clops_tensor *a, const clops_tensor *b);

#endif

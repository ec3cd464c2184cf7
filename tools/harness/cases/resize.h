/* Gives a tensor a smaller shape, and strides of the same kind as it had. */
#ifndef CASES_RESIZE_H
#define CASES_RESIZE_H

#include <clops/clops.h>

/* Elements. Two numbers that are equal modulo this are in the same alignment class. */
enum { ALIGNMENT_CLASSES = 16 };

/*
 * Sets the strides and offset of `resized`, whose shape is set, after those of `original`: the same
 * order of dimensions, the same zero strides, and gaps and overlaps in proportion, with their
 * strides and the offset in the same alignment class.
 */
void resize_layout(const clops_tensor *original, clops_tensor *resized);

/* Whether no other dimension of the tensor steps further through memory. */
bool is_outermost(const clops_tensor *layout, int32_t dimension);

#endif

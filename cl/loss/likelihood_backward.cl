/*
 * The gradient of the negative log-likelihood, which is 0 but for each sample's target. A group
 * clears STEPS vectors for each work-item, and then writes the targets that lie among them. With a
 * VECTOR above 1 the gradient is contiguous.
 */
#include "arch/divide_sqrt.cl"
#include "common/fault.cl"
#include "common/vectors.cl"
#include "common/walk.cl"

#include "loss/shape.h"

INLINE void clear(global T *out, index_t begin, index_t end, likelihood_shape shape) {
  const uint zeros[WORDS(T, VECTOR)] = {0};
  UNROLL
  for (int step = 0; step < STEPS; step++) {
    index_t at = begin + (step * GROUP + LOCAL_ID) * VECTOR, offset = at;
    if (VECTOR == 1) {
      index_t sample = at, column = take_digit(&sample, shape.classes);
      offset = sample * (index_t)shape.sample_stride + column * (index_t)shape.class_stride;
    }
    if (at + VECTOR <= end)
      store_words(out + offset, zeros, VECTOR * sizeof(T));
  }
  for (index_t at = end - end % VECTOR + LOCAL_ID; at < end; at += GROUP)
    out[at] = 0;
}

KERNEL loss_likelihood_backward(OUTPUT(T, out), INPUT(TARGET, targets), INPUT(T, weights),
                                INPUT(T, grad), INPUT(T, total_weight), likelihood_shape shape,
                                FAULT) {
  OPEN(out), OPEN(targets), OPEN(weights), OPEN(grad), OPEN(total_weight);
  index_t classes = shape.classes.value, begin = GROUP_ID * (STEPS * GROUP * VECTOR);
  index_t end = min(begin + STEPS * GROUP * VECTOR, (index_t)shape.samples * classes);
  clear(out, begin, end, shape);
  barrier(CLK_GLOBAL_MEM_FENCE);

  index_t last = divide(end - 1, shape.classes);
  for (index_t sample = divide(begin, shape.classes) + LOCAL_ID; sample <= last; sample += GROUP) {
    long target = targets[sample * (index_t)shape.target_stride];
    VALUE(T) slope = -READ(T, grad + sample * (index_t)shape.loss_stride);
    if (shape.averages)
      slope = QUOTIENT(slope, READ(T, total_weight));
    if (target == shape.ignored || !IN_RANGE(target, classes))
      continue;
    index_t chosen = target, at = sample * classes + chosen;
    if (at < begin || at >= end)
      continue;
    if (weights)
      slope *= READ(T, weights + chosen * (index_t)shape.weight_stride);
    WRITE(T, out + sample * (index_t)shape.sample_stride + chosen * (index_t)shape.class_stride,
          slope);
  }
}

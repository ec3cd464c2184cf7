/* From an element's number to its place in a strided tensor. */
#include "common/base.cl"
#include "common/walk.h"

/* For a dividend that is not negative. */
INLINE index_t divide(index_t dividend, divisor by) {
#if WIDE_INDEX
  return dividend / by.value;
#elif FOR_CPU
  /* PoCL makes mul_hi of four 16-bit products. */
  return ((uint)((ulong)(uint)dividend * by.multiplier >> 32) + (uint)dividend) >> by.shift;
#else
  return (mul_hi((uint)dividend, by.multiplier) + (uint)dividend) >> by.shift;
#endif
}

/* Takes the lowest digit, in base `by`, off a number, and returns it. */
INLINE index_t take_digit(index_t *number, divisor by) {
  index_t rest = divide(*number, by), digit = *number - rest * (index_t)by.value;
  *number = rest;
  return digit;
}

/* The type that pass_walk fills: a tensor's axes, fastest first. */
#define WALK(rank) JOIN(walk, rank)
#define DEFINE_WALK(rank)                                                                          \
  typedef struct {                                                                                 \
    axis axes[rank];                                                                               \
  } walk##rank
DEFINE_WALK(1);
DEFINE_WALK(2);
DEFINE_WALK(3);
DEFINE_WALK(4);
DEFINE_WALK(5);
DEFINE_WALK(6);
DEFINE_WALK(7);
DEFINE_WALK(8);

#define RANK_OF(walk) ((int)(sizeof(walk) / sizeof(axis)))

/* The offset of the element that is `number`th in row-major order. */
#define OFFSET_OF(walk, number) offset_along((walk).axes, RANK_OF(walk), number)

INLINE index_t offset_along(const axis *axes, int rank, index_t number) {
  index_t offset = 0;
  UNROLL
  for (int i = 0; i < 7; i++)
    if (i < rank - 1)
      offset += take_digit(&number, axes[i].size) * (index_t)axes[i].stride;
  return offset + number * (index_t)axes[rank - 1].stride;
}

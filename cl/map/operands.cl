/*
 * The inputs of a pointwise kernel, a to f, and the evaluation of EXPRESSION over them. For the
 * input a the host defines A_SOURCE (tensor, staged, counter or number), A_TYPE, the dtype A_AS
 * that it is converted to, A_ACCESS and A_RANK.
 */
#include "common/vectors.cl"
#include "common/walk.cl"
#include "map/access.h"
#include "map/functions.cl"

/* Expands STEP_<source>(name, type, as, access, rank) for each input. */
#define EACH_INPUT(STEP) JOIN(INPUTS_, INPUTS)(STEP)
#define INPUTS_1(STEP) ON(STEP, a, A)
#define INPUTS_2(STEP) INPUTS_1(STEP) ON(STEP, b, B)
#define INPUTS_3(STEP) INPUTS_2(STEP) ON(STEP, c, C)
#define INPUTS_4(STEP) INPUTS_3(STEP) ON(STEP, d, D)
#define INPUTS_5(STEP) INPUTS_4(STEP) ON(STEP, e, E)
#define INPUTS_6(STEP) INPUTS_5(STEP) ON(STEP, f, F)
#define ON(STEP, x, X) JOIN(STEP##_, X##_SOURCE)(x, X##_TYPE, X##_AS, X##_ACCESS, X##_RANK)

#define PARAMETER_tensor(x, T, AS, access, rank) , INPUT(T, x##_data), WALK(rank) x##_walk
#define PARAMETER_staged PARAMETER_tensor
#define PARAMETER_counter(x, T, AS, access, rank) , long x##_start, WALK(rank) x##_walk
#define PARAMETER_number(x, T, AS, access, rank) , VALUE(T) x

/* The offset of element `lane` of the `count` from the `first`. The lanes share most of the work.
 */
INLINE index_t locate(int lane, int count, int access, const axis *axes, int rank, index_t first) {
  if (access == ACCESS_SCATTERED)
    return offset_along(axes, rank, first + lane);
  index_t stride = access == ACCESS_SPLAT || access == ACCESS_TWO_SPLATS ? 0 : axes->stride;
  index_t in_first_row = offset_along(axes, rank, first) + lane * stride;
  if (access <= ACCESS_SPLAT || lane == 0)
    return in_first_row;
  index_t in_last_row = offset_along(axes, rank, first + count - 1) - (count - 1 - lane) * stride;
  index_t left_in_row = (divide(first, axes->size) + 1) * (index_t)axes->size.value - first;
  return lane < count - 1 && lane < left_in_row ? in_first_row : in_last_row;
}

#define LOCATE(x, access)                                                                          \
  index_t x##_at[COUNT];                                                                           \
  UNROLL                                                                                           \
  for (int i = 0; i < COUNT; i++)                                                                  \
  x##_at[i] = locate(i, COUNT, access, x##_walk.axes, RANK_OF(x##_walk), first_)

#define FETCH_tensor(x, T, AS, access, rank)                                                       \
  LOCATE(x, access);                                                                               \
  VALUE(T) x##_values[COUNT];                                                                      \
  global const T *x##_base = x##_data + x##_data_offset;                                           \
  if (access == ACCESS_VECTOR) {                                                                   \
    LOAD(T, x##_values, x##_base + x##_at[0], COUNT);                                              \
  } else if (access == ACCESS_TWO_SPLATS) {                                                        \
    VALUE(T) head = READ(T, x##_base + x##_at[0]), tail = READ(T, x##_base + x##_at[COUNT - 1]);   \
    UNROLL                                                                                         \
    for (int i = 0; i < COUNT; i++)                                                                \
      x##_values[i] = x##_at[i] == x##_at[0] ? head : tail;                                        \
  } else {                                                                                         \
    UNROLL                                                                                         \
    for (int i = 0; i < COUNT; i++)                                                                \
      x##_values[i] = READ(T, x##_base + x##_at[i]);                                               \
  }
#define FETCH_counter(x, T, AS, access, rank) LOCATE(x, access);
#define FETCH_staged(x, T, AS, access, rank)
#define FETCH_number(x, T, AS, access, rank)

#define CONVERTED(x, T, AS, value)                                                                 \
  VALUE(AS) x = SAME_DTYPE(T, AS) ? (VALUE(AS))(value) : ROUND(AS, value);
#define TAKE_tensor(x, T, AS, access, rank) CONVERTED(x, T, AS, x##_values[lane_])
#define TAKE_staged(x, T, AS, access, rank)                                                        \
  CONVERTED(x, T, AS, READ(T, &x##_tile[row][column + lane_]))
#define TAKE_counter(x, T, AS, access, rank) long x = x##_start + x##_at[lane_];
#define TAKE_number(x, T, AS, access, rank)

/* Fills `results`, an array of VALUE(OUT), for `count` elements from the `first`. */
#define EVALUATE(results, first, count)                                                            \
  do {                                                                                             \
    enum { COUNT = count };                                                                        \
    index_t first_ = first;                                                                        \
    EACH_INPUT(FETCH)                                                                              \
    UNROLL                                                                                         \
    for (int lane_ = 0; lane_ < COUNT; lane_++) {                                                  \
      EACH_INPUT(TAKE)                                                                             \
      (results)[lane_] = TO_VALUE(OUT, EXPRESSION);                                                \
    }                                                                                              \
  } while (0)

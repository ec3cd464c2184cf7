/*
 * Reading any number of inputs, evaluating expressions over them, and writing the outputs.
 *
 * The host defines the lists EACH_INPUT(DO) and EACH_OUTPUT(DO). An entry expands to
 *
 *   DO_<source>(name, dtype in memory, dtype that it is rounded to, access, rank)
 *
 * so each stage of the work is a macro for each source: see src/engines/map/operands.h. An engine
 * with a source of its own adds these stages for it:
 *
 *   PARAMETER  the kernel's parameters
 *   HOLD       declares registers for SLOTS vectors of COUNT elements
 *   FETCH      loads `slot_`, with the elements of the loop from number `first_` on
 *   TAKE       declares the input's letter, as element `lane_` of `slot_`
 *
 * The host also defines STATEMENTS, and for output k its expression, RESULT_k.
 */
#include "common/vectors.cl"
#include "common/walk.cl"
#include "map/access.h"
#include "map/functions.cl"

#ifndef STATEMENTS
#define STATEMENTS
#endif

/* A tensor's first element, and its axes, fastest first. */
#define VIEW(rank) view##rank
#define DEFINE_VIEW(rank)                                                                          \
  typedef struct {                                                                                 \
    long offset;                                                                                   \
    WALK(rank) walk;                                                                               \
  } view##rank
DEFINE_VIEW(1);
DEFINE_VIEW(2);
DEFINE_VIEW(3);
DEFINE_VIEW(4);
DEFINE_VIEW(5);
DEFINE_VIEW(6);
DEFINE_VIEW(7);
DEFINE_VIEW(8);

/* The offset of element `lane` of the `count` from the `first`. Lanes share most of the work. */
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

#define LOCATE(places, view, access, rank)                                                         \
  UNROLL                                                                                           \
  for (int lane_ = 0; lane_ < COUNT; lane_++)                                                      \
  places[lane_] = locate(lane_, COUNT, access, view.walk.axes, rank, first_)

#define CONVERTED(x, T, AS, value)                                                                 \
  VALUE(AS) x = SAME_DTYPE(T, AS) ? (VALUE(AS))(value) : ROUND(AS, value);

/* The sources of inputs. */

#define PARAMETER_number(x, T, AS, access, rank) , VALUE(T) x##_number
#define HOLD_number(x, T, AS, access, rank)
#define FETCH_number(x, T, AS, access, rank)
#define TAKE_number(x, T, AS, access, rank) VALUE(T) x = x##_number;

#define PARAMETER_counter(x, T, AS, access, rank) , VIEW(rank) x##_view
#define HOLD_counter(x, T, AS, access, rank) index_t x##_places[SLOTS][COUNT];
#define FETCH_counter(x, T, AS, access, rank) LOCATE(x##_places[slot_], x##_view, access, rank);
/* Where the compiler sees the low bits, lanes share their random words. */
#define TAKE_counter(x, T, AS, access, rank)                                                       \
  long x = access == ACCESS_VECTOR ? ((x##_view.offset + x##_places[slot_][0]) & -COUNT) | lane_   \
                                   : x##_view.offset + x##_places[slot_][lane_];

#define PARAMETER_single(x, T, AS, access, rank) , INPUT(T, x##_data)
#define HOLD_single(x, T, AS, access, rank) VALUE(T) x##_one = READ(T, x##_data + x##_data_offset);
#define FETCH_single(x, T, AS, access, rank)
#define TAKE_single(x, T, AS, access, rank) CONVERTED(x, T, AS, x##_one)

#define PARAMETER_tensor(x, T, AS, access, rank) , global const T *x##_data, VIEW(rank) x##_view
#define HOLD_tensor(x, T, AS, access, rank) VALUE(T) x##_values[SLOTS][COUNT];
#define FETCH_tensor(x, T, AS, access, rank)                                                       \
  FETCH_THROUGH(x, T, access, x##_view, rank, x##_view.offset)
#define FETCH_THROUGH(x, T, access, view, rank, offset)                                            \
  {                                                                                                \
    index_t places_[COUNT];                                                                        \
    LOCATE(places_, view, access, rank);                                                           \
    global const T *base_ = x##_data + offset;                                                     \
    if (access == ACCESS_VECTOR) {                                                                 \
      LOAD(T, x##_values[slot_], base_ + places_[0], COUNT);                                       \
    } else if (access == ACCESS_TWO_SPLATS) {                                                      \
      VALUE(T) head_ = READ(T, base_ + places_[0]), tail_ = READ(T, base_ + places_[COUNT - 1]);   \
      UNROLL                                                                                       \
      for (int lane_ = 0; lane_ < COUNT; lane_++)                                                  \
        x##_values[slot_][lane_] = places_[lane_] == places_[0] ? head_ : tail_;                   \
    } else {                                                                                       \
      UNROLL                                                                                       \
      for (int lane_ = 0; lane_ < COUNT; lane_++)                                                  \
        x##_values[slot_][lane_] = READ(T, base_ + places_[lane_]);                                \
    }                                                                                              \
  }
#define TAKE_tensor(x, T, AS, access, rank) CONVERTED(x, T, AS, x##_values[slot_][lane_])

/* A tensor with the strides of the earlier input `other`, so that they share their arithmetic. */
#define PARAMETER_twin PARAMETER_single
#define HOLD_twin HOLD_tensor
#define FETCH_twin(x, T, AS, access, other)                                                        \
  FETCH_THROUGH(x, T, access, other##_view, RANK_OF(other##_view.walk), x##_data_offset)
#define TAKE_twin TAKE_tensor

/* Outputs, whose stages are these four. They have registers for each `step_`. */

#define OUTPUT_PARAMETER_tensor(k, T, AS, access, rank)                                            \
  , global T *out##k##_data, VIEW(rank) out##k##_view
#define RESERVE_tensor(k, T, AS, access, rank) VALUE(T) out##k##_values[OUTPUT_STEPS][OUTPUT_COUNT];
#define SET_tensor(k, T, AS, access, rank) out##k##_values[step_][lane_] = TO_VALUE(T, RESULT_##k);
#define PUT_tensor(k, T, AS, access, rank)                                                         \
  {                                                                                                \
    index_t places_[COUNT];                                                                        \
    LOCATE(places_, out##k##_view, access, rank);                                                  \
    global T *base_ = out##k##_data + out##k##_view.offset;                                        \
    if (access == ACCESS_VECTOR && COUNT > 1) {                                                    \
      STORE(T, base_ + places_[0], out##k##_values[step_], COUNT);                                 \
    } else {                                                                                       \
      UNROLL                                                                                       \
      for (int lane_ = 0; lane_ < COUNT; lane_++)                                                  \
        WRITE(T, base_ + places_[lane_], out##k##_values[step_][lane_]);                           \
    }                                                                                              \
  }

/* What kernels use. OPERANDS follows another parameter, with no comma. */

#define OPERANDS EACH_OUTPUT(OUTPUT_PARAMETER) EACH_INPUT(PARAMETER)

/* Declares the registers for `slots` vectors of `count` elements, of each input in the LIST. */
#define HOLD_INPUTS(LIST, slots, count)                                                            \
  enum { SLOTS = slots, COUNT = count };                                                           \
  LIST(HOLD)

#define FETCH_INPUTS(LIST, slot, first)                                                            \
  do {                                                                                             \
    const int slot_ = slot;                                                                        \
    index_t first_ = first;                                                                        \
    LIST(FETCH)                                                                                    \
  } while (0)

/* Likewise for the outputs. */
#define HOLD_OUTPUTS(steps, count)                                                                 \
  enum { OUTPUT_STEPS = steps, OUTPUT_COUNT = count };                                             \
  EACH_OUTPUT(RESERVE)

/* From a slot of the inputs to a step of the outputs. `prologue` comes before the STATEMENTS. */
#define COMPUTE(step, slot, prologue)                                                              \
  do {                                                                                             \
    const int step_ = step, slot_ = slot;                                                          \
    UNROLL                                                                                         \
    for (int lane_ = 0; lane_ < COUNT; lane_++) {                                                  \
      EACH_INPUT(TAKE)                                                                             \
      prologue;                                                                                    \
      STATEMENTS                                                                                   \
      EACH_OUTPUT(SET)                                                                             \
    }                                                                                              \
  } while (0)

/* Fetches and computes `count` elements from the `first`. */
#define EVALUATE(step, first, count, prologue)                                                     \
  do {                                                                                             \
    HOLD_INPUTS(EACH_INPUT, 1, count)                                                              \
    FETCH_INPUTS(EACH_INPUT, 0, first);                                                            \
    COMPUTE(step, 0, prologue);                                                                    \
  } while (0)

#define PUT_OUTPUTS(step, first, count)                                                            \
  do {                                                                                             \
    enum { COUNT = count };                                                                        \
    const int step_ = step;                                                                        \
    index_t first_ = first;                                                                        \
    EACH_OUTPUT(PUT)                                                                               \
  } while (0)

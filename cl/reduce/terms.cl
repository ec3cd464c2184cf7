/*
 * Loading the inputs of a reduction, which the host lists as EACH_TERM_INPUT, and making a TERM of
 * them. The kernel walks the memory of one of them, and so of all that lie as it does. Those stay
 * packed while they are in flight. Others are found by the element's number, as in a map.
 */
#include "map/operands.cl"

#ifndef TERM
#define TERM a
#endif
#ifndef TERM_TYPE
#define TERM_TYPE real
#endif
#ifndef TERM_STATEMENTS
#define TERM_STATEMENTS
#endif

#define PARAMETER_packed(x, T, AS, access, rank) , INPUT(T, x##_data)
#define HOLD_packed(x, T, AS, access, rank) uint x##_words[SLOTS][WORDS(T, COUNT)];
#define FETCH_packed(x, T, AS, access, rank)                                                       \
  load_words(x##_words[slot_], x##_data + x##_data_offset + offset_, COUNT * sizeof(T));
#define TAKE_packed(x, T, AS, access, rank) CONVERTED(x, T, AS, UNPACK(T, x##_words[slot_], lane_))

/* It follows another parameter, with no comma. */
#define TERM_INPUTS EACH_TERM_INPUT(PARAMETER)

#define HOLD_TERMS HOLD_INPUTS(EACH_TERM_INPUT, STEPS, VECTOR)

/* Loads the vector at this offset in the packed inputs, which begins with element number `first`.
 */
#define FETCH_TERMS(step, offset, first)                                                           \
  do {                                                                                             \
    index_t offset_ = offset;                                                                      \
    FETCH_INPUTS(EACH_TERM_INPUT, step, first);                                                    \
  } while (0)

/* Declares `term`. */
#define MAKE_TERM(step, lane)                                                                      \
  TERM_TYPE term_;                                                                                 \
  {                                                                                                \
    const int slot_ = step, lane_ = lane;                                                          \
    EACH_TERM_INPUT(TAKE)                                                                          \
    TERM_STATEMENTS                                                                                \
    term_ = TERM;                                                                                  \
  }                                                                                                \
  const TERM_TYPE term = term_

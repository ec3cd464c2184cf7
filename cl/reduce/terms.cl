/*
 * Loading the inputs of a reduction, which the host lists as EACH_TERM_INPUT, and making a TERM of
 * them. The kernel walks the memory of one of them, and so of all that lie as it does. Those stay
 * packed while they are in flight. Others are found by the element's number, as in a map.
 * So are the outputs of EACH_TERM_OUTPUT, which get other values of the term's statements.
 */
#include "map/operands.cl"

#ifndef TERM
#define TERM a
#endif
#ifndef EACH_TERM_OUTPUT
#define EACH_TERM_OUTPUT(DO)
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
#define TERM_INPUTS EACH_TERM_OUTPUT(OUTPUT_PARAMETER) EACH_TERM_INPUT(PARAMETER)

#define HOLD_TERMS                                                                                 \
  HOLD_INPUTS(EACH_TERM_INPUT, STEPS, VECTOR)                                                      \
  enum { OUTPUT_STEPS = 1, OUTPUT_COUNT = VECTOR };                                                \
  EACH_TERM_OUTPUT(RESERVE)

/* Writes the outputs of the vector whose terms were made last. */
#define PUT_TERMS(first)                                                                           \
  do {                                                                                             \
    const int step_ = 0;                                                                           \
    index_t first_ = first;                                                                        \
    EACH_TERM_OUTPUT(PUT)                                                                          \
  } while (0)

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
    const int slot_ = step, step_ = 0, lane_ = lane;                                               \
    EACH_TERM_INPUT(TAKE)                                                                          \
    TERM_STATEMENTS                                                                                \
    EACH_TERM_OUTPUT(SET)                                                                          \
    term_ = TERM;                                                                                  \
  }                                                                                                \
  const TERM_TYPE term = term_

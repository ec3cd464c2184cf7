/*
 * EXPRESSION over many dense tensors. Its letters are the INPUTS, and then the entry's number or
 * the element of FACTOR. The result goes to a list after the inputs, or else to the first.
 */
#include "lists/batch.cl"
#include "map/functions.cl"

#define REACHES(index) (GROUP_ID >= batch.first_group[index])
#define OPERAND(values, input, lane) (input < INPUTS ? values[input % INPUTS][lane] : number)

#define FETCH(values, at, count)                                                                   \
  UNROLL                                                                                           \
  for (int input = 0; input < INPUTS; input++)                                                     \
  LOAD(COMMON, values[input], mine.data[input] + (at), count)

#define DELIVER(values, at, count)                                                                 \
  do {                                                                                             \
    real results[count];                                                                           \
    UNROLL                                                                                         \
    for (int lane = 0; lane < count; lane++) {                                                     \
      real a = values[0][lane], b = OPERAND(values, 1, lane), c = OPERAND(values, 2, lane);        \
      real d = number;                                                                             \
      all_finite &= isfinite(a);                                                                   \
      results[lane] = EXPRESSION;                                                                  \
    }                                                                                              \
    STORE(COMMON, mine.data[INPUTS % LISTS] + (at), results, count);                               \
  } while (0)

KERNEL lists_map(INPUT(FACTOR, factor), OUTPUT(f32, non_finite), BATCH) {
  FIND_ENTRY(mine);
  real number = HAS_FACTOR ? READ(FACTOR, factor + factor_offset) : mine.number;
  real values[STEPS][INPUTS][VECTOR];
  int all_finite = 1;
  /* The output may be an input, so loads overlap only if they come before all the stores. */
  UNROLL
  for (int step = 0; step < STEPS; step++)
    if (vector_start(mine, step) + VECTOR <= mine.count) {
      FETCH(values[step], vector_start(mine, step), VECTOR);
    }
  UNROLL
  for (int step = 0; step < STEPS; step++)
    if (vector_start(mine, step) + VECTOR <= mine.count)
      DELIVER(values[step], vector_start(mine, step), VECTOR);
  FOR_REST (at, mine) {
    FETCH(values[0], at, 1);
    DELIVER(values[0], at, 1);
  }
  if (CHECKS && !all_finite)
    atomic_xchg(non_finite + non_finite_offset, 1.0f);
}

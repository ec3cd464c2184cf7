/*
 * Pointwise expressions, in the order of the first output's memory. The first `whole_groups` groups
 * take STEPS vectors for each work-item, unchecked. The others take the rest, an element each.
 */
#include "map/operands.cl"

/* Round a loop of one trip, NVIDIA's compiler can forget to unroll the loops inside. */
#if STEPS > 1
#define EACH_STEP(statement)                                                                       \
  UNROLL                                                                                           \
  for (int step = 0; step < STEPS; step++)                                                         \
  statement
#else
#define EACH_STEP(statement)                                                                       \
  {                                                                                                \
    const int step = 0;                                                                            \
    statement;                                                                                     \
  }
#endif

KERNEL map_flat(long whole_groups, long total OPERANDS) {
  HOLD_OUTPUTS(STEPS, VECTOR)
  if (GROUP_ID < (index_t)whole_groups) {
    index_t first = (GROUP_ID * STEPS * GROUP + LOCAL_ID) * VECTOR;
    /* An output may be an input, so loads overlap only if they come before all the stores. */
    EACH_STEP(EVALUATE(step, first + step * GROUP * VECTOR, VECTOR, ));
    EACH_STEP(PUT_OUTPUTS(step, first + step * GROUP * VECTOR, VECTOR));
  } else {
    index_t element = ((index_t)whole_groups * (STEPS * VECTOR - 1) + GROUP_ID) * GROUP + LOCAL_ID;
    if (element < (index_t)total) {
      EVALUATE(0, element, 1, );
      PUT_OUTPUTS(0, element, 1);
    }
  }
}

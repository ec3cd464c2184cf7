/*
 * A map over many dense tensors. A `listed` operand has its list's number in place of a rank. The
 * entry's `own` number is in the batch, or if it ENDS_IN_NUMBERS, in the last list.
 */
#include "lists/batch.cl"
#include "map/operands.cl"

#define REACHES(index) (GROUP_ID >= batch.first_group[index])

#define PARAMETER_listed(x, T, AS, access, list)
#define HOLD_listed HOLD_tensor
#define FETCH_listed(x, T, AS, access, list)                                                       \
  LOAD(T, x##_values[slot_], mine.data[list] + first_, COUNT);
#define TAKE_listed TAKE_tensor

#define PARAMETER_own(x, T, AS, access, rank)
#define HOLD_own(x, T, AS, access, rank)
#define FETCH_own(x, T, AS, access, rank)
#define TAKE_own(x, T, AS, access, rank) float x = own_number;

#define OUTPUT_PARAMETER_listed(k, T, AS, access, list)
#define RESERVE_listed RESERVE_tensor
#define SET_listed SET_tensor
#define PUT_listed(k, T, AS, access, list)                                                         \
  STORE(T, mine.data[list] + first_, out##k##_values[step_], COUNT);

KERNEL lists_map(OUTPUT(f32, non_finite), BATCH OPERANDS) {
  FIND_ENTRY(mine);
  float own_number = ENDS_IN_NUMBERS ? *(global const float *)mine.data[LISTS - 1] : mine.number;
  int all_finite = 1;
  HOLD_INPUTS(EACH_INPUT, STEPS, VECTOR)
  HOLD_OUTPUTS(1, VECTOR)
  /* An output may be an input, so loads overlap only if they come before all the stores. */
  UNROLL
  for (int step = 0; step < STEPS; step++)
    if (vector_start(mine, step) + VECTOR <= mine.count)
      FETCH_INPUTS(EACH_INPUT, step, vector_start(mine, step));
  UNROLL
  for (int step = 0; step < STEPS; step++)
    if (vector_start(mine, step) + VECTOR <= mine.count) {
      COMPUTE(0, step, all_finite &= isfinite(a));
      PUT_OUTPUTS(0, vector_start(mine, step), VECTOR);
    }
  FOR_REST (at, mine) {
    EVALUATE(0, at, 1, all_finite &= isfinite(a));
    PUT_OUTPUTS(0, at, 1);
  }
  if (CHECKS && !all_finite)
    atomic_xchg(non_finite + non_finite_offset, 1.0f);
}

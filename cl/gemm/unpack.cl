/* Writes some columns of int4 weights as a dense [columns, depth] of T. A work-item takes a run. */
#include "common/walk.cl"
#include "tile/runs.cl"

KERNEL gemm_unpack(QUANTISED_PARAMETERS, long first_column, long count, divisor depths,
                   OUTPUT(T, out)) {
  quantised weights = GIVEN_QUANTISED;
  index_t position = (GROUP_ID * GROUP + LOCAL_ID) * RUN, column = position;
  if (position >= count)
    return;
  index_t depth = take_digit(&column, depths);
  packed_run run;
  fetch_run(&run, &weights, first_column + column, depth);
  float unpacked[RUN];
  UNROLL
  for (int at = 0; at < RUN; at++)
    unpacked[at] = weight_in_run(&run, at);
  STORE(T, out + out_offset + position, unpacked, RUN);
}

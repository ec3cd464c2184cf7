/* The gradient of softmax, or of its LOGARITHM, from that of the output, a, and the output, b. */
#include "rows/row.cl"

KERNEL rows_softmax_backward(ROW_PARAMETERS) {
  local real2 scratch[ROW_SCRATCH];
  row r;
  FIND_ROW(r, OWN_ROW(GROUP_ID));
  real sum = 0;
  EACH_CHUNK(r) {
    ADD_UP(r, real, sum, LOGARITHM ? a : a * b);
  }
  sum = row_sum(sum, r.team, scratch);
  MAP_ROW(r, LOGARITHM ? a - EXP(b) * sum : (a - sum) * b)
}

/* Softmax of a, or its LOGARITHM. If it is SAFE, a row of nothing but -inf becomes 0. */
#include "rows/row.cl"

KERNEL rows_softmax(ROW_PARAMETERS) {
  local real2 scratch[ROW_SCRATCH];
  row r;
  FIND_ROW(r, OWN_ROW(GROUP_ID));
  real top = LOWEST, sum = 0; /* A finite top, so that a chunk of -inf adds 0 and not NaN. */
  EACH_CHUNK(r) {
    real old_top = top;
    EACH_SLOT(slot) {
      WITH_ELEMENTS(r, slot, top = fmax(top, a));
    }
    top = row_max(top, r.team, scratch);
    forget_values(&r);
    if (CHUNKED)
      sum *= EXP(old_top - top);
    ADD_UP(r, real, sum, EXP(a - top))
  }
  sum = row_sum(sum, r.team, scratch);
  real norm = LOGARITHM ? log(sum) : 1 / sum;
#ifdef SAFE
  norm = sum == 0 ? 0 : norm;
#endif
  MAP_ROW(r, LOGARITHM ? a - top - norm : EXP(a - top) * norm)
}

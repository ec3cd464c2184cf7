/* Layer norm of a, with the weight b and the bias c. RMS norm is the same, but not CENTRED. */
#include "rows/row.cl"

KERNEL rows_layer_norm(ROW_PARAMETERS, OUTPUT(real, means), OUTPUT(real, rstds), real eps) {
  local real2 scratch[ROW_SCRATCH];
  row r;
  FIND_ROW(r, OWN_ROW(GROUP_ID));
#if CENTRED
  /* The mean is guess + correction. Deviations from the guess do not cancel, however large. */
  real guess = 0, correction = 0, squares = 0, seen = 0;
  EACH_CHUNK(r) {
    real count = CHUNKED ? min(r.length - r.chunk * CHUNK, (index_t)CHUNK) : r.length, sum = 0;
    ADD_UP(r, real, sum, a)
    real share = 1 / count, centre = row_sum(sum, r.team, scratch) * share;
    real2 deviations = 0;
    forget_values(&r);
    ADD_UP(r, real2, deviations, (real2)(a - centre, (a - centre) * (a - centre)))
    deviations = row_sums(deviations, r.team, scratch);
    real excess = deviations.x * share;
    squares += deviations.y - deviations.x * excess;
    if (CHUNKED && seen > 0) { /* Chan's rule for joining the earlier chunks to this one. */
      real gap = guess - centre + (correction - excess), part = seen / (seen + count);
      squares += gap * gap * count * part;
      excess += gap * part;
    }
    guess = centre, correction = excess, seen += count;
  }
  real rstd = rsqrt((squares < 0 ? 0 : squares) * (1 / seen) + eps);
  if (r.exists && MEMBER(r.team) == 0) {
    means[means_offset + r.starts[ROW_MEAN]] = guess + correction;
    rstds[rstds_offset + r.starts[ROW_RSTD]] = rstd;
  }
  MAP_ROW(r, (a - guess - correction) * rstd * b + c)
#else
  real squares = 0;
  EACH_CHUNK(r) {
    ADD_UP(r, real, squares, a * a);
  }
  real rstd = rsqrt(row_sum(squares, r.team, scratch) * (1 / (real)r.length) + eps);
  if (r.exists && MEMBER(r.team) == 0)
    rstds[rstds_offset + r.starts[ROW_RSTD]] = rstd;
  MAP_ROW(r, a * rstd * b);
#endif
}

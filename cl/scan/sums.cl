/*
 * Running sums, or products if it MULTIPLIES. A team goes through one segment of a line, STEPS
 * adjacent elements a work-item at a time. If lines have several segments, `carries` has the
 * running sum at the end of all but the last.
 */
#include "common/dtypes.cl"
#include "common/lines.cl"

typedef VALUE(OUT) summand;
#ifdef MULTIPLIES
#define PLUS(a, b) (IS_FLOAT(OUT) ? (a) * (b) : (summand)((ulong)(a) * (ulong)(b)))
#define NOTHING 1
#endif
#include "scan/prefix.cl"

KERNEL scan_sums(LINES(INPUT, IN, in, IN_RANK), LINES(OUTPUT, OUT, out, OUT_RANK),
                 INPUT(summand, carries), divisor lines, long length, long segments,
                 long segment_length) {
  local summand scratch[PREFIX_SCRATCH];
  index_t segment = GROUP_ID * (GROUP / TEAM) + (uint)LOCAL_ID / TEAM;
  index_t line = take_digit(&segment, lines);
  bool is_spare = segment >= (index_t)segments;
  index_t start = is_spare ? 0 : segment * (index_t)segment_length;
  index_t size = is_spare ? 0 : min((index_t)segment_length, (index_t)length - start);
  OPEN_LINE(in, line);
  OPEN_LINE(out, line);

  summand carry = start > 0 ? carries[line * (segments - 1) + segment - 1] : NOTHING;
  for (index_t done = 0; done < (index_t)segment_length; done += TEAM * STEPS) {
    index_t first = done + (LOCAL_ID & (TEAM - 1)) * STEPS;
    summand sums[STEPS];
    UNROLL
    for (int i = 0; i < STEPS; i++) {
      VALUE(IN) x = WIDEN(IN, ALONG(in, start + (first + i < size ? first + i : 0)));
      summand term = SAME_DTYPE(IN, COMMON) ? (summand)x : ROUND(COMMON, x);
      sums[i] = i > 0 ? PLUS(sums[i - 1], term) : term;
    }
    prefix team = team_prefix(sums[STEPS - 1], TEAM, scratch);
    UNROLL
    for (int i = 0; i < STEPS; i++)
      if (first + i < size)
        ALONG(out, start + first + i) = NARROW(OUT, PLUS(PLUS(carry, team.before), sums[i]));
    carry = PLUS(carry, team.total);
  }
}

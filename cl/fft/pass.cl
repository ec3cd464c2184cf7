/*
 * One pass of a Stockham transform over [outer, length, inner] complex numbers: it joins `radix`
 * transforms of `done` points each into one of `joined` points. A work-item computes one number.
 */
#include "common/dtypes.cl"
#include "common/walk.cl"

#if SAME_DTYPE(T, f64)
typedef double2 pair;
#else
typedef float2 pair;
#endif

/* `half_turns` is -2 forwards, and 2 backwards. */
KERNEL fft_pass(INPUT(pair, from), OUTPUT(pair, to), long total, divisor inner, divisor length,
                divisor done, divisor joined, long radix, long spacing, T half_turns, T scale) {
  OPEN(from), OPEN(to);
  index_t element = GROUP_ID * GROUP + LOCAL_ID, outer = element;
  if (element >= (index_t)total)
    return;
  index_t lane = take_digit(&outer, inner), block = take_digit(&outer, length);
  index_t frequency = take_digit(&block, joined), rest = frequency;
  index_t source = block * (index_t)done.value + take_digit(&rest, done);
  from += (outer * (index_t)length.value + source) * (index_t)inner.value + lane;

  pair sum = 0;
  index_t phase = 0; /* Kept below a whole turn, so that the angle loses no digits. */
  for (index_t term = 0; term < (index_t)radix; term++) {
    pair x = from[term * (index_t)spacing];
    T angle = half_turns * phase / joined.value;
    sum += cospi(angle) * x + sinpi(angle) * (pair)(-x.y, x.x);
    index_t room = (index_t)joined.value - phase;
    phase = frequency < room ? phase + frequency : frequency - room;
  }
  to[element] = sum * scale;
}

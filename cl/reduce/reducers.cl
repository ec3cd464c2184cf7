/*
 * The reducers, of which the host defines one. Each has a `state` with a `total`, and
 *
 *   identity()             the state of no terms
 *   take(state, x, index)  with one more term; a work-item's indices only rise
 *   combine(state, state)
 *   repeat(state, times)   as if every term had come so many times
 *   SECOND_OF(state)       the second result, if there can be one
 */
#include "common/dtypes.cl"

typedef VALUE(COMMON) real;

#if defined(REDUCE_SUM)

typedef struct {
  real total;
} state;

INLINE state identity(void) {
  state none = {0};
  return none;
}

INLINE state take(state sum, real x, index_t index) {
  sum.total += x;
  return sum;
}

INLINE state combine(state a, state b) {
  return take(a, b.total, 0);
}

INLINE state repeat(state sum, long times) {
  sum.total *= (real)times;
  return sum;
}

#elif defined(REDUCE_MAX) || defined(REDUCE_MIN)

#ifdef REDUCE_MAX
#define NO_BETTER <=
#define WORST (IS_FLOAT(COMMON) ? (real)-INFINITY : (real)(sizeof(real) == 8 ? LONG_MIN : INT_MIN))
#else
#define NO_BETTER >=
#define WORST (IS_FLOAT(COMMON) ? (real)INFINITY : (real)(sizeof(real) == 8 ? LONG_MAX : INT_MAX))
#endif

typedef struct {
  real total;
#ifdef SECOND
  index_t index;
#endif
} state;
#define SECOND_OF(best) (best).index

/* If no term beats this, they all equal it, and the first is at 0. */
INLINE state identity(void) {
  state none = {WORST};
  return none;
}

INLINE bool beats(real x, real best) {
  return !(x NO_BETTER best) & (best == best);
}

INLINE state take(state best, real x, index_t index) {
  bool wins = beats(x, best.total);
  best.total = wins ? x : best.total;
#ifdef SECOND
  best.index = wins ? index : best.index;
#endif
  return best;
}

INLINE state combine(state a, state b) {
#ifdef SECOND
  return b.index < a.index ? take(b, a.total, a.index) : take(a, b.total, b.index);
#else
  return take(a, b.total, 0);
#endif
}

INLINE state repeat(state best, long times) {
  return best;
}

#elif defined(REDUCE_MOMENTS)

/* Welford's and Chan's updates, which stay right when the mean is large. */
typedef struct {
  real total, mean, count;
} state;
#define SECOND_OF(moments) (moments).mean

INLINE state identity(void) {
  state none = {0, 0, 0};
  return none;
}

INLINE state take(state moments, real x, index_t index) {
  real deviation = x - moments.mean;
  moments.count += 1;
  moments.mean += deviation * (1 / moments.count);
  moments.total += deviation * (x - moments.mean);
  return moments;
}

INLINE state combine(state a, state b) {
  real count = a.count + b.count, gap = b.mean - a.mean, shift = gap * (b.count / count);
  state both = {a.total + b.total + gap * shift * a.count, a.mean + shift, count};
  return a.count == 0 ? b : b.count == 0 ? a : both;
}

INLINE state repeat(state moments, long times) {
  moments.total *= (real)times;
  return moments;
}

#endif

/*
 * Means and variances that stay right when the mean is large. A work-item adds its elements to
 * shifted sums, which is cheap, and work-items then merge their moments (Chan, Golub and LeVeque).
 * Before it includes this file, a kernel declares `real`, the type of the arithmetic.
 */
#include "common/base.cl"

/* `squares` is the sum of the squared distances from the mean. All zeros are the empty set. */
typedef struct {
  real count, mean, squares;
} moments;

/* Sums of the distances from `shift`, which should be one of the elements, and of their squares. */
typedef struct {
  real shift, sum, squares;
} shifted_sums;

INLINE void add_shifted(shifted_sums *sums, real element) {
  real distance = element - sums->shift;
  sums->sum += distance;
  sums->squares += distance * distance;
}

INLINE moments moments_of(shifted_sums sums, real count) {
  real excess = sums.sum / fmax(count, 1), squares = sums.squares - sums.sum * excess;
  return (moments){count, count > 0 ? sums.shift + excess : 0, squares < 0 ? 0 : squares};
}

/* Exact for equal means and for an empty side. Swapping the sides may change the last bit. */
INLINE moments merge_moments(moments a, moments b) {
  real count = a.count + b.count, distance = b.mean - a.mean;
  real step = a.count > 0 ? distance * (b.count / count) : distance;
  return (moments){count, a.mean + step, a.squares + b.squares + distance * a.count * step};
}

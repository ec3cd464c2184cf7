/* Division with a remainder, in the `real` of functions.cl. Floored means as in Python. */

/* A CPU traps on an integer divided by 0, and on the least one divided by -1. */
INLINE bool may_trap(real divisor) {
  return divisor == 0 || divisor == -1;
}

INLINE real truncated_remainder(real a, real b) {
  return IF_FLOAT(fmod(a, b), a % (may_trap(b) ? 1 : b));
}

/* Whether truncation rounded the quotient up. */
INLINE bool rounded_up(real rest, real divisor) {
  return rest != 0 && (rest < 0) != (divisor < 0);
}

INLINE real floored_remainder(real a, real b) {
  real rest = truncated_remainder(a, b);
  return rounded_up(rest, b) ? rest + b : rest;
}

#if IS_FLOAT(COMMON)

/* As in PyTorch, the quotient is rounded to the dtype before it is cut. */
INLINE real truncated_quotient(real a, real b) {
  return trunc(ROUND(COMMON, QUOTIENT(a, b)));
}

INLINE real floored_quotient(real a, real b) {
  real rest = fmod(a, b), quotient = rint(QUOTIENT(a - rest, b)) - rounded_up(rest, b);
  return b == 0 ? a / b : copysign(quotient, a / b);
}

#else

INLINE real truncated_quotient(real a, real b) {
  return may_trap(b) ? (modular)a * b : a / (may_trap(b) ? 1 : b);
}

INLINE real floored_quotient(real a, real b) {
  return truncated_quotient(a, b) - rounded_up(truncated_remainder(a, b), b);
}

#endif

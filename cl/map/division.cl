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

INLINE real floored_quotient(real a, real b) {
  real rest = fmod(a, b), multiple = a - rest, quotient = multiple / b;
  /* OpenCL's division may be 2.5 ulp off, which is whole units once the quotient is large. */
  real correction = fma(-quotient, b, multiple) / b;
  quotient = rint(isfinite(correction) ? quotient + correction : quotient) - rounded_up(rest, b);
  return b == 0 ? a / b : copysign(quotient, a / b);
}

#else

INLINE real floored_quotient(real a, real b) {
  real quotient = a / (may_trap(b) ? 1 : b);
  return may_trap(b) ? (modular)a * b : quotient - rounded_up(a - quotient * b, b);
}

#endif

/*
 * Exponentials and the activation functions made of them, in the `real` of functions.cl. f32 and
 * f64 get OpenCL's own. Those would make f16 and bf16 slower than memory, so these get forms
 * without branches, whose relative error is under 2e-5 unless stated: a fiftieth of f16's spacing.
 */

#define LOG2_OF_E ((real)1.4426950408889634)
#define ROOT_OF_2 ((real)1.4142135623730951)
#define NORMAL_PEAK ((real)0.3989422804014327) /* 1 / sqrt(2 pi). */
#define ONE_SIXTH ((real)0.16666666666666666)

/* Computes both sides: with ?: a long one becomes a branch, at which work-items would diverge. */
INLINE real choose(bool condition, real if_true, real if_false) {
  return condition ? if_true : if_false;
}

#if SAME_DTYPE(COMMON, f16) || SAME_DTYPE(COMMON, bf16)

/* Below this a short series takes over, where subtracting 1 would cancel. */
#define SMALL 0.0625f

INLINE float exponential(float x) {
  return quick_exp2(x * LOG2_OF_E);
}

INLINE float exponential_minus_1(float x) {
  return choose(fabs(x) < SMALL, x * (1 + x * (0.5f + x * ONE_SIXTH)), exponential(x) - 1);
}

INLINE float sigmoid(float x) {
  return quick_reciprocal(1 + exponential(-x));
}

INLINE float hyperbolic_tangent(float x) {
  return choose(fabs(x) < SMALL, x * (1 - x * x * (2 * ONE_SIXTH)), 2 * sigmoid(2 * x) - 1);
}

/*
 * The polynomial is a weighted minimax fit to the tail's logarithm on [0, 6], and falls steeply
 * beyond. The absolute error is under 2e-7. The relative error grows below -4, to 3e-3 at -5, where
 * PyTorch's 1 + erf(x) has lost more than that.
 */
INLINE float normal_distribution(float x) {
  float t = fabs(x), sum = -1.68105851e-6f;
  sum = sum * t + 2.52631125e-5f;
  sum = sum * t - 1.17711345e-4f;
  sum = sum * t - 3.05453723e-4f;
  sum = sum * t + 7.28655839e-3f;
  sum = sum * t - 5.26508689e-2f;
  sum = sum * t - 0.459158421f;
  sum = sum * t - 1.15111053f;
  float tail = quick_exp2(sum * t - 1);
  return x < 0 ? tail : 1 - tail;
}

INLINE float error_function(float x) {
  float series = x * (2 * ROOT_OF_2 * NORMAL_PEAK) * (1 - x * x * (2 * ONE_SIXTH));
  return choose(fabs(x) < SMALL, series, 2 * normal_distribution(x * ROOT_OF_2) - 1);
}

#else

#define exponential exp
#define exponential_minus_1 expm1
#define hyperbolic_tangent tanh
#define error_function erf

INLINE real sigmoid(real x) {
  return 1 / (1 + exp(-x));
}

INLINE real normal_distribution(real x) {
  return (1 + erf(x * (ROOT_OF_2 / 2))) / 2;
}

#endif

INLINE real hard_sigmoid(real x) {
  return clamped(x + 3, 0, 6) * ONE_SIXTH;
}

/* The derivative of x * gate, where the gate is the sigmoid of a function with this slope. */
INLINE real gated_slope(real x, real gate, real inner_slope) {
  return gate + gate * (1 - gate) * x * inner_slope;
}

INLINE real gelu_slope(real x) {
  return normal_distribution(x) + x * NORMAL_PEAK * exponential(x * x / -2);
}

/* (1 + tanh(u)) / 2 is sigmoid(2 u), and here 2 u is a cubic in x. */
#define GELU_LINEAR (4 * NORMAL_PEAK)
#define GELU_CUBIC (GELU_LINEAR * (real)0.044715)

INLINE real tanh_gelu_gate(real x) {
  return sigmoid(x * (GELU_LINEAR + GELU_CUBIC * x * x));
}

INLINE real tanh_gelu_slope(real x) {
  return gated_slope(x, tanh_gelu_gate(x), GELU_LINEAR + 3 * GELU_CUBIC * x * x);
}

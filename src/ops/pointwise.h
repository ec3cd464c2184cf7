/*
 * Declaring a pointwise operator. Its arguments, in order, are a to f in the expression:
 *
 *   UNARY_OPERATOR(exp, "aten.exp.default", REALS, "exponential(a)", TO_FLOAT)
 *   BINARY_OPERATOR(lt_scalar, "aten.lt.Scalar", REALS, "a < b", COMPARES, SCALAR)
 *   IN_PLACE_OPERATOR(exp_, "aten.exp_.default", FLOATS, exp, (SELF, self))
 *
 * An operator with checks of its own is a plain OPERATOR that ends in POINTWISE.
 */
#ifndef OPS_POINTWISE_H
#define OPS_POINTWISE_H

#include "dispatch/operator.h"
#include "engines/map/map.h"

/* The ways in which an operator departs from plain promotion to one dtype. */
enum pointwise_rule {
  PLAIN = 0,
  TO_FLOAT = 1 << 0,        /* Integers and booleans are computed as f32. */
  TO_BOOL = 1 << 1,         /* The result is b8. */
  NO_BOOLS = 1 << 2,        /* Refused if the inputs promote to b8. */
  NO_FLOATS = 1 << 3,       /* Refused if they promote to a floating-point dtype. */
  NARROW_NUMBERS = 1 << 4,  /* Numbers and 0-dimensional tensors round to f16 or bf16, not f32. */
  CHECKED_NUMBERS = 1 << 5, /* A number that overflows is refused, and does not wrap. */
  COEFFICIENTS = 1 << 6,    /* Numbers are checked, and have no say in the dtype. */
  ALPHA = 1 << 7,           /* c alone is such a coefficient, and its kind must suit the dtype. */
  SUBTRACTS = 1 << 8,       /* Neither a nor b may be boolean. */
  DIVIDES = 1 << 9,         /* Integers may not be divided by the number 0. */
  ROW_MAJOR = 1 << 10,      /* The result's strides do not follow the inputs'. */
  IN_PLACE = 1 << 11,       /* The result goes into a. */
  LOWER_BOUND = 1 << 12,    /* The first number may lie below an integer dtype's range. */
  UPPER_BOUND = 1 << 13,    /* The last number may lie above it. */
  COMPARES = TO_BOOL | NARROW_NUMBERS
};

typedef struct named_input {
  const char *name;
  clops_value value;
} named_input;

/* `inputs` has MAP_INPUTS entries, of which the unused are zeroed. IN_PLACE ignores `slot`. */
clops_status pointwise(op_call *call, const char *expression, unsigned rules,
                       const named_input *inputs, clops_tensor *slot);

/* pointwise, with a list of NAMED inputs. */
#define POINTWISE(call, expression, rules, slot, ...)                                              \
  pointwise(call, expression, rules, (const named_input[MAP_INPUTS]){__VA_ARGS__}, slot)

static inline clops_value same_value(clops_value value) {
  return value;
}

/* clang-format off */
/* A tensor or a number, under the name of its variable. */
#define NAMED(x) {#x, _Generic(x, clops_value: same_value, default: clops_tensor_value)(x)}
#define AS_NAMED(at, name, ...) NAMED(name),

/* The parameters are those of OPERATOR, without the result. */
#define POINTWISE_OPERATOR(id, aten_name, dtypes, expression, rules, ...)                          \
  static const char *const id##_expression = expression;                                           \
  enum { id##_rules = (rules) };                                                                   \
  OPERATOR(id, aten_name, dtypes, __VA_ARGS__, (RESULT, out)) {                                    \
    return POINTWISE(call, id##_expression, id##_rules, out,                                       \
                     EACH_PARAMETER(AS_NAMED, __VA_ARGS__));                                       \
  }

/* The in-place form of `original`, which comes earlier in the file. */
#define IN_PLACE_OPERATOR(id, aten_name, dtypes, original, ...)                                    \
  OPERATOR(id, aten_name, dtypes, __VA_ARGS__) {                                                   \
    return POINTWISE(call, original##_expression, original##_rules | IN_PLACE, NULL,               \
                     EACH_PARAMETER(AS_NAMED, __VA_ARGS__));                                       \
  }

#define UNARY_OPERATOR(id, aten_name, dtypes, expression, rules)                                   \
  POINTWISE_OPERATOR(id, aten_name, dtypes, expression, rules, (TENSOR, self))

/* `kind` is that of `other`: TENSOR, SCALAR or OPERAND. */
#define BINARY_OPERATOR(id, aten_name, dtypes, expression, rules, kind)                            \
  POINTWISE_OPERATOR(id, aten_name, dtypes, expression, rules, (TENSOR, self), (kind, other))
/* clang-format on */

#endif

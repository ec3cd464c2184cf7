/* Arguments other than single tensors: lists, numbers, and the tagged values of by-name calls. */
#ifndef CLOPS_VALUE_H
#define CLOPS_VALUE_H

#include <clops/dtype.h>

struct clops_tensor;

/** Lists borrow their elements for the length of a call. {NULL, 0} also stands for None. */
typedef struct clops_ints {
  const int64_t *data;
  size_t count;
} clops_ints;

typedef struct clops_floats {
  const double *data;
  size_t count;
} clops_floats;

/** Where PyTorch allows None as an element, a zeroed tensor stands for it. */
typedef struct clops_tensors {
  const struct clops_tensor *data;
  size_t count;
} clops_tensors;

#ifndef __cplusplus
/** A list in place, such as CLOPS_INTS(3, 3). It lives to the end of the enclosing block. */
#define CLOPS_INTS(...)                                                                            \
  ((clops_ints){(const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})
#define CLOPS_NO_INTS ((clops_ints){NULL, 0})
#else
extern "C++" {
template <size_t count> inline clops_ints clops_ints_of(const int64_t (&list)[count]) {
  return clops_ints{list, count};
}
}
/** In C++ the list lives only to the end of the statement, so write it in the call. */
#define CLOPS_INTS(...) clops_ints_of({__VA_ARGS__})
#define CLOPS_NO_INTS (clops_ints{nullptr, 0})
#endif

typedef enum clops_memory_format CLOPS_ENUM_BASE {
  CLOPS_PRESERVE_FORMAT = 0, /**< Also PyTorch's memory_format=None. */
  CLOPS_CONTIGUOUS_FORMAT = 1,
  CLOPS_CHANNELS_LAST = 2,
  CLOPS_CHANNELS_LAST_3D = 3
} clops_memory_format;

typedef enum clops_kind CLOPS_ENUM_BASE {
  CLOPS_KIND_DEFAULT = 0, /**< Not given: the operator's default applies. */
  CLOPS_KIND_NONE = 1,
  CLOPS_KIND_BOOL = 2,
  CLOPS_KIND_INT = 3,
  CLOPS_KIND_FLOAT = 4,
  CLOPS_KIND_STRING = 5,
  CLOPS_KIND_DTYPE = 6,
  CLOPS_KIND_MEMORY_FORMAT = 7,
  CLOPS_KIND_TENSOR = 8,
  CLOPS_KIND_INTS = 9, /**< Lists of booleans too. An empty one passes for any empty list. */
  CLOPS_KIND_FLOATS = 10,
  CLOPS_KIND_TENSORS = 11
} clops_kind;

typedef struct clops_value {
  clops_kind kind;
  union {
    int64_t integer; /**< Of CLOPS_KIND_INT, and 0 or 1 of CLOPS_KIND_BOOL. */
    double real;
    const char *string;
    clops_dtype dtype;
    clops_memory_format memory_format;
    const struct clops_tensor *tensor;
    clops_ints ints;
    clops_floats floats;
    clops_tensors tensors;
  } as;
} clops_value;

/** ATen's Scalar: a value made by clops_bool, clops_int or clops_float, or by clops_none. */
typedef clops_value clops_scalar;

/* As in Python, the kind of a number takes part in type promotion: 2 is not 2.0. */
CLOPS_API clops_value clops_none(void);
CLOPS_API clops_value clops_bool(bool value);
CLOPS_API clops_value clops_int(int64_t value);
CLOPS_API clops_value clops_float(double value);

/** A tensor as a by-name argument, which borrows it. NULL gives None. */
CLOPS_API clops_value clops_tensor_value(const struct clops_tensor *tensor);

#endif

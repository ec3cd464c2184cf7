/* The kinds of parameter that an OPERATOR can have, and how each travels as a tagged value. */
#ifndef DISPATCH_PARAMETER_H
#define DISPATCH_PARAMETER_H

#include "core/scalar.h"

#include <clops/operator.h>

/* What the dispatcher checks beyond a value's kind. */
typedef enum role {
  ROLE_PLAIN,
  ROLE_MASK,    /* b8. */
  ROLE_INDICES, /* Its dtype is the operator's to check. */
  ROLE_SPARSE,  /* A list in which tensors may be None. */
  ROLE_LAYOUT,  /* None or "strided". */
  ROLE_RESULT,
  ROLE_RESULTS
} role;

typedef struct parameter {
  clops_parameter described;
  role role;
} parameter;

/* What a call has for one parameter. */
typedef union entry {
  clops_value value;
  clops_tensor *slot;
  clops_results *list;
} entry;

#define TAKES(kind) (1U << CLOPS_KIND_##kind)
#define TAKES_INTEGER (TAKES(BOOL) | TAKES(INT))
#define TAKES_NUMBER (TAKES_INTEGER | TAKES(FLOAT))
#define UPDATES CLOPS_PARAMETER_WRITTEN

/*
 * Columns: the form in the typed function and in the body, the kinds that a by-name call may give,
 * the public flags, and the role.
 *
 * OPERAND is a tensor in the typed function, but by name may be a number, as in `x * 0.5`.
 * SELF is the tensor that an in-place operator writes and returns; the dispatcher checks it as for
 * a pointwise operator. UPDATED may be written: the body calls call_check_written when it will be.
 * For UPDATED_LIST it calls call_check_written_lists.
 * INTS_UNLESS_NONE is for a body that must tell None from an empty list.
 * LAYOUT and IGNORED (device, pin_memory) exist only by name: a context has one device.
 */
/* clang-format off */
#define PARAMETER_TENSOR          tensor,  tensor,  TAKES(TENSOR), 0, ROLE_PLAIN
#define PARAMETER_TENSOR_OR_NONE  tensor,  tensor,  TAKES(TENSOR) | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_OPERAND         tensor,  value,   TAKES(TENSOR) | TAKES_NUMBER, 0, ROLE_PLAIN
#define PARAMETER_SELF            tensor,  tensor,  TAKES(TENSOR), UPDATES | CLOPS_PARAMETER_IN_PLACE, ROLE_PLAIN
#define PARAMETER_UPDATED         tensor,  tensor,  TAKES(TENSOR) | TAKES(NONE), UPDATES, ROLE_PLAIN
#define PARAMETER_MASK            tensor,  tensor,  TAKES(TENSOR), 0, ROLE_MASK
#define PARAMETER_INDICES         tensor,  tensor,  TAKES(TENSOR), CLOPS_PARAMETER_INDICES, ROLE_INDICES
#define PARAMETER_INDICES_OR_NONE tensor,  tensor,  TAKES(TENSOR) | TAKES(NONE), CLOPS_PARAMETER_INDICES, ROLE_INDICES
#define PARAMETER_TENSORS         tensors, tensors, TAKES(TENSORS), 0, ROLE_PLAIN
#define PARAMETER_UPDATED_LIST    tensors, tensors, TAKES(TENSORS), UPDATES, ROLE_PLAIN
#define PARAMETER_INDICES_LIST    tensors, tensors, TAKES(TENSORS), CLOPS_PARAMETER_INDICES, ROLE_SPARSE
#define PARAMETER_SCALAR          value,   value,   TAKES_NUMBER, 0, ROLE_PLAIN
#define PARAMETER_SCALAR_OR_NONE  value,   value,   TAKES_NUMBER | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_BOOL            flag,    flag,    TAKES_INTEGER, 0, ROLE_PLAIN
#define PARAMETER_INT             integer, integer, TAKES_INTEGER, 0, ROLE_PLAIN
#define PARAMETER_INT_OR_NONE     value,   value,   TAKES_INTEGER | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_FLOAT           real,    real,    TAKES_NUMBER, 0, ROLE_PLAIN
#define PARAMETER_INTS            ints,    ints,    TAKES(INTS) | TAKES(INT), 0, ROLE_PLAIN
#define PARAMETER_INTS_OR_NONE    ints,    ints,    TAKES(INTS) | TAKES(INT) | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_INTS_UNLESS_NONE maybe,  value,   TAKES(INTS) | TAKES(INT) | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_FLOATS          floats,  floats,  TAKES(FLOATS), 0, ROLE_PLAIN
#define PARAMETER_FLOATS_OR_NONE  floats,  floats,  TAKES(FLOATS) | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_STRING          string,  string,  TAKES(STRING), 0, ROLE_PLAIN
#define PARAMETER_STRING_OR_NONE  string,  string,  TAKES(STRING) | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_DTYPE           dtype,   dtype,   TAKES(DTYPE), 0, ROLE_PLAIN
#define PARAMETER_DTYPE_OR_NONE   dtype,   dtype,   TAKES(DTYPE) | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_MEMORY_FORMAT   format,  format,  TAKES(MEMORY_FORMAT) | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_LAYOUT          absent,  absent,  TAKES(STRING) | TAKES(NONE), 0, ROLE_LAYOUT
#define PARAMETER_IGNORED         absent,  absent,  TAKES(STRING) | TAKES_INTEGER | TAKES(NONE), 0, ROLE_PLAIN
#define PARAMETER_RESULT          slot,    slot,    TAKES(TENSOR), 0, ROLE_RESULT
#define PARAMETER_RESULTS         list,    list,    TAKES(TENSORS), 0, ROLE_RESULTS
#define PARAMETER_VIEW            slot,    slot,    TAKES(TENSOR), CLOPS_PARAMETER_VIEW, ROLE_RESULT
#define PARAMETER_VIEWS           list,    list,    TAKES(TENSORS), CLOPS_PARAMETER_VIEW, ROLE_RESULTS

/* The third part of a parameter, if it has one. */
#define DEFAULT_REQUIRED   {CLOPS_KIND_DEFAULT, {0}}
#define DEFAULT_NONE       {CLOPS_KIND_NONE, {0}}
#define DEFAULT_BOOL(x)    {CLOPS_KIND_BOOL, {.integer = (x)}}
#define DEFAULT_INT(x)     {CLOPS_KIND_INT, {.integer = (x)}}
#define DEFAULT_FLOAT(x)   {CLOPS_KIND_FLOAT, {.real = (x)}}
#define DEFAULT_STRING(x)  {CLOPS_KIND_STRING, {.string = (x)}}
#define DEFAULT_NO_INTS    {CLOPS_KIND_INTS, {.ints = {NULL, 0}}}
#define DEFAULT_INTS(...)  {CLOPS_KIND_INTS, {.ints = {(const int64_t[]){__VA_ARGS__}, COUNT_PARAMETERS(__VA_ARGS__)}}}

/* For each form: its declaration, its way into an entry, and its way out of one. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DECLARE_tensor(x)  , const clops_tensor *x
#define DECLARE_tensors(x) , clops_tensors x
#define DECLARE_value(x)   , clops_value x
#define DECLARE_flag(x)    , bool x
#define DECLARE_integer(x) , int64_t x
#define DECLARE_real(x)    , double x
#define DECLARE_ints(x)    , clops_ints x
#define DECLARE_maybe(x)   , clops_ints x
#define DECLARE_floats(x)  , clops_floats x
#define DECLARE_string(x)  , const char *x
#define DECLARE_dtype(x)   , clops_dtype x
#define DECLARE_format(x)  , clops_memory_format x
#define DECLARE_slot(x)    , clops_tensor *x
#define DECLARE_list(x)    , clops_results *x
#define DECLARE_absent(x)

#define PACK_tensor(x)  {{x ? CLOPS_KIND_TENSOR : CLOPS_KIND_NONE, {.tensor = x}}}
#define PACK_tensors(x) {{CLOPS_KIND_TENSORS, {.tensors = x}}}
#define PACK_value(x)   {.value = x}
#define PACK_flag(x)    {{CLOPS_KIND_BOOL, {.integer = x}}}
#define PACK_integer(x) {{CLOPS_KIND_INT, {.integer = x}}}
#define PACK_real(x)    {{CLOPS_KIND_FLOAT, {.real = x}}}
#define PACK_ints(x)    {{CLOPS_KIND_INTS, {.ints = x}}}
#define PACK_maybe(x)   {{x.data || x.count ? CLOPS_KIND_INTS : CLOPS_KIND_NONE, {.ints = x}}}
#define PACK_floats(x)  {{CLOPS_KIND_FLOATS, {.floats = x}}}
#define PACK_string(x)  {{x ? CLOPS_KIND_STRING : CLOPS_KIND_DEFAULT, {.string = x}}}
#define PACK_dtype(x)   {{x ? CLOPS_KIND_DTYPE : CLOPS_KIND_NONE, {.dtype = x}}}
#define PACK_format(x)  {{CLOPS_KIND_MEMORY_FORMAT, {.memory_format = x}}}
#define PACK_slot(x)    {.slot = x}
#define PACK_list(x)    {.list = x}
#define PACK_absent(x)  {DEFAULT_NONE}

/* The dispatcher has zeroed the contents of a None. */
#define UNPACK_tensor(e)  , e.value.as.tensor
#define UNPACK_tensors(e) , e.value.as.tensors
#define UNPACK_value(e)   , e.value
#define UNPACK_flag(e)    , e.value.as.integer != 0
#define UNPACK_integer(e) , e.value.as.integer
#define UNPACK_real(e)    , scalar_real(e.value)
#define UNPACK_ints(e)    , e.value.kind == CLOPS_KIND_INT ? (clops_ints){&e.value.as.integer, 1} : e.value.as.ints
#define UNPACK_floats(e)  , e.value.as.floats
#define UNPACK_string(e)  , e.value.as.string
#define UNPACK_dtype(e)   , e.value.as.dtype
#define UNPACK_format(e)  , e.value.as.memory_format
#define UNPACK_slot(e)    , e.slot
#define UNPACK_list(e)    , e.list
#define UNPACK_absent(e)
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif

/* The map engine: an expression, evaluated for each element of broadcast tensors of any layout. */
#ifndef ENGINES_MAP_H
#define ENGINES_MAP_H

#include "runtime/call/call.h"

enum { MAP_INPUTS = 6 };

/* Bits for sets of inputs. */
enum { INPUT_A = 1, INPUT_B = 2, INPUT_C = 4, INPUT_D = 8, INPUT_E = 16, INPUT_F = 32 };

typedef struct map {
  /* OpenCL C in a to f and cl/map/functions.cl. A string constant. */
  const char *expression;
  /* Tensors are rounded to this real dtype, and all is then computed in its VALUE type. */
  clops_dtype dtype;
  /* Tensors and numbers. The first that is not set ends them. */
  clops_value inputs[MAP_INPUTS];
  /* Inputs that skip the conversion, such as masks. Such a number is an i64 or an f32. */
  unsigned unconverted;
  /* Tensors that go straight to the VALUE type, as numbers do. */
  unsigned unrounded;
  /* Tensors without memory, whose value is the element's offset, as a long. */
  unsigned counters;
} map;

/* The shape that the tensors broadcast to, with the strides that PyTorch gives such a result. */
clops_status map_result_layout(const map *job, clops_dtype dtype, clops_tensor *layout);

/* Writes every element of `out`, which the tensors must broadcast to. Strides may be negative. */
clops_status map_run(op_call *call, const map *job, const clops_tensor *out);

/* Settles a result of this dtype and of map_result_layout, and writes it. */
clops_status map_into_result(op_call *call, const map *job, clops_dtype dtype, clops_tensor *slot);

#endif

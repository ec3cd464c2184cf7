/* Planning a convolution's products: their windows, and which tensors to pack. */
#ifndef ENGINES_CONVOLUTION_PLAN_H
#define ENGINES_CONVOLUTION_PLAN_H

#include "engines/convolution/paths.h"
#include "engines/convolution/windows.h"

enum { INPUT, OUTPUT, WEIGHT }; /* Among the sources. */

typedef struct convolution_plan {
  op_call *call;
  convolution_geometry shape;
  /* The forward pass or the input gradient, and the weight gradient. Either may be NULL. */
  const convolution *data, *gradient;
  bool backward, may_spread;
  int im2col_tier; /* If not 0, TMA reads the windows, and no tensor is padded. See im2col.h. */
  /* plan_convolution fills in the rest. */
  convolution_axis forward[CONVOLUTION_AXES]; /* For the input's view, which may skip a stride. */
  source sources[MOST_PACKS];
  double spare_bytes; /* Of the workspace, beside the copies. */
} convolution_plan;

/* False if the geometry is too odd for products, or the copies would take too much memory. */
bool plan_convolution(convolution_plan *job);

/* Cuts dimension `dim` of a tensor of rank 5 into groups. */
clops_tensor grouped_view(const clops_tensor *tensor, int dim, int64_t groups);

int64_t phases_of_data_pass(const convolution_plan *job);

/* The windows of the forward pass and the weight gradient, or of a phase of the input gradient. */
windows planned_windows(const convolution_plan *job, bool backward, int64_t phase);

bool writes_nothing(const windows *cut);

/* Where the weight gradient's product goes if not into the gradient, or else an empty slot. */
clops_tensor gradient_detour(const convolution_plan *job, const windows *cut);

#endif

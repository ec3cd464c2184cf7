/* Choosing the path for a pass of a convolution. */
#include "engines/convolution_depthwise.h"
#include "engines/convolution_paths.h"
#include "engines/copy.h"

static clops_tensor with_all_axes(clops_tensor tensor) {
  clops_tensor full = tensor;
  full.rank = CONVOLUTION_RANK;
  for (int to = 2; to < CONVOLUTION_RANK; to++) {
    int from = to - (CONVOLUTION_RANK - tensor.rank);
    full.shape[to] = from < 2 ? 1 : tensor.shape[from];
    full.stride[to] = from < 2 ? 0 : tensor.stride[from];
  }
  return full;
}

clops_status convolution_run(op_call *call, convolution_pass pass, convolution job) {
  if (element_count(&job.input) == 0 || element_count(&job.output) == 0)
    return pass == CONVOLUTION_WEIGHT_GRADIENT ? fill_tensor(call, &job.weight, clops_int(0))
                                               : CLOPS_OK;
  job.input = with_all_axes(job.input);
  job.weight = with_all_axes(job.weight);
  job.output = with_all_axes(job.output);
  if (convolution_suits_product(pass, &job))
    return convolution_as_product(call, pass, &job);
  if (convolution_suits_depthwise(&job))
    return convolution_depthwise(call, pass, &job);
  return convolution_direct(call, pass, &job);
}

/* Convolutions of one tap, as matrix products. */
#include "engines/convolution_paths.h"
#include "engines/copy.h"
#include "engines/gemm.h"

enum { BATCH, ROW, COLUMN };
enum { ROW_ALIGNMENT = 8 }; /* Elements. It spares a copy from being repacked by the product. */

static clops_tensor transposed(const clops_tensor *matrices) {
  return view_in_order(matrices, (const int[]){ROW, COLUMN, BATCH});
}

/*
 * Views a tensor as [images, channels, places] or, if `folded`, as [1, channels, images * places].
 * False if its strides do not allow that.
 */
static bool view_as_matrices(const clops_tensor *tensor, bool folded, clops_tensor *matrices) {
  clops_tensor places = *tensor;
  places.shape[0] = folded ? tensor->shape[0] : 1;
  places.shape[1] = 1;
  merge_dimensions(&places, 1);
  *matrices = *tensor;
  matrices->rank = 3;
  matrices->shape[BATCH] = folded ? 1 : tensor->shape[0];
  matrices->stride[BATCH] = folded ? 0 : tensor->stride[0];
  matrices->shape[COLUMN] = places.shape[0];
  matrices->stride[COLUMN] = places.stride[0];
  return places.rank == 1;
}

static bool view_both(const convolution *job, bool folded, clops_tensor *input,
                      clops_tensor *output) {
  bool input_fits = view_as_matrices(&job->input, folded, input);
  return view_as_matrices(&job->output, folded, output) && input_fits;
}

/* As [batch, output channels, input channels]. */
static clops_tensor weight_matrices(const convolution *job, int64_t batch) {
  clops_tensor matrix = job->weight;
  matrix.rank = 2;
  return view_broadcast(&matrix, CLOPS_INTS(batch, matrix.shape[0], matrix.shape[1]));
}

/* The folded matrix of a tensor, or else of a temporary copy. */
static clops_status folded_matrix(op_call *call, const clops_tensor *tensor, clops_tensor *matrix) {
  if (view_as_matrices(tensor, true, matrix))
    return CLOPS_OK;
  int64_t channels = tensor->shape[1],
          row = round_up(element_count(tensor) / channels, ROW_ALIGNMENT);
  clops_tensor room;
  TRY(call_temporary(call, layout_contiguous(tensor->dtype, CLOPS_INTS(channels, row)), &room));
  clops_tensor copy = layout_ordered(tensor->dtype, shape_of(tensor), (const int[]){4, 3, 2, 0, 1});
  copy.buffer = room.buffer;
  copy.offset = room.offset;
  copy.stride[1] = row;
  view_as_matrices(&copy, true, matrix);
  return copy_tensor(call, tensor, &copy);
}

/* One product sums over all images, so that nothing is rounded to 16 bits on the way. */
static clops_status weight_gradient(op_call *call, const convolution *job) {
  gemm product = {.out = weight_matrices(job, 1), .alpha = 1};
  TRY(folded_matrix(call, &job->output, &product.a));
  TRY(folded_matrix(call, &job->input, &product.b));
  product.b = transposed(&product.b);
  return gemm_run(call, product);
}

bool convolution_suits_product(convolution_pass pass, const convolution *job) {
  for (int i = 0; i < CONVOLUTION_AXES; i++) {
    const convolution_axis *along = &job->shape.axes[i];
    if (along->taps != 1 || along->stride != 1 || along->padding != 0 ||
        along->input != along->output)
      return false;
  }
  clops_tensor input, output;
  return job->shape.groups == 1 &&
         (pass == CONVOLUTION_WEIGHT_GRADIENT || view_both(job, false, &input, &output));
}

clops_status convolution_as_product(op_call *call, convolution_pass pass, const convolution *job) {
  if (pass == CONVOLUTION_WEIGHT_GRADIENT)
    return weight_gradient(call, job);
  clops_tensor input, output;
  if (!view_both(job, true, &input, &output))
    view_both(job, false, &input, &output);
  clops_tensor weight = weight_matrices(job, input.shape[BATCH]);
  gemm product = {.a = weight, .b = input, .out = output, .alpha = 1};
  if (pass == CONVOLUTION_INPUT_GRADIENT)
    product = (gemm){.a = transposed(&weight), .b = output, .out = input, .alpha = 1};
  if (job->bias) {
    clops_tensor across = transposed(&product.out);
    across = view_broadcast(job->bias, shape_of(&across));
    product.bias = transposed(&across);
    product.beta = 1;
  }
  return gemm_run(call, product);
}

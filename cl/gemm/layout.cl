/* Finding a row or a column of a matrix. */
#include "common/walk.cl"
#include "gemm/layout.h"

/* Nothing is indexed after the loop: AMD's and Intel's compilers would copy `along` to memory. */
INLINE index_t offset_on(const gemm_axis *along, index_t number) {
  index_t offset = 0, stride = along->strides[0];
  UNROLL
  for (int i = 0; i < GEMM_FOLDS - 1; i++) {
    if (along->sizes[i].value == 0)
      break;
    offset += take_digit(&number, along->sizes[i]) * stride;
    stride = along->strides[i + 1];
  }
  return offset + number * stride;
}

/* How many of the next `most` from `number` on lie strides[0] apart. */
INLINE int even_run(const gemm_axis *along, index_t number, int most) {
  index_t size = along->sizes[0].value;
  return size == 0 ? most : min((index_t)most, size - take_digit(&number, along->sizes[0]));
}

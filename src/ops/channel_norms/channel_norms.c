/* What batch and group norm check and settle alike. */
#include "ops/channel_norms/channel_norms.h"

clops_status check_pair(const clops_tensor *input, tensor_pair pair, clops_ints shape) {
  const clops_tensor *first = pair.tensors[pair.tensors[0] ? 0 : 1];
  bool is_wide = first && first->dtype == dtype_computed_as(input->dtype);
  for (int i = 0; i < 2; i++) {
    if (!pair.tensors[i])
      continue;
    TRY(check_shape(pair.names[i], pair.tensors[i], shape));
    TRY(check_dtype(pair.names[i], pair.tensors[i], is_wide ? first->dtype : input->dtype));
  }
  return CLOPS_OK;
}

clops_status settle_gradients(op_call *call, clops_ints mask, clops_tensor input_layout,
                              clops_tensor parameter_layout, clops_tensor **slots) {
  REQUIRE(mask.count == 3, "output_mask has %zu elements, not 3", mask.count);
  for (size_t i = 0; i < mask.count; i++)
    if (mask.data[i])
      TRY(call_result(call, slots[i], i == 0 ? input_layout : parameter_layout));
    else
      slots[i] = NULL;
  return CLOPS_OK;
}

/* Operators that return views. */
#include "dispatch/operator.h"

OPERATOR(unsafe_view, "aten._unsafe_view.default", ALL_DTYPES, (TENSOR, self), (INTS, size),
         (VIEW, out)) {
  clops_tensor view;
  TRY(clops_view_reshape(self, size, &view));
  return call_view_result(call, out, &view);
}

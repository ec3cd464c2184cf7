/* Doubles the transpose of a matrix, on the best device. */
#include <clops/clops.h>

int main(void) {
  const float input[2][3] = {{1, 2, 3}, {4, 5, 6}};
  clops_context *context = NULL;
  clops_status status = clops_context_create(NULL, &context);
  if (status == CLOPS_OK) {
    clops_scope_begin(); /* The scope owns the tensors, and keeps the first error. */
    clops_tensor matrix = {0}, transposed = {0}, doubled = {0};
    clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(2, 3), &matrix);
    clops_tensor_upload(&matrix, input, sizeof input);
    clops_t(context, &matrix, &transposed);
    clops_mul_scalar(context, &transposed, clops_int(2), &doubled);
    clops_tensor_print(&doubled, stdout);
    status = clops_scope_end();
  }
  if (status != CLOPS_OK)
    fprintf(stderr, "%s\n", clops_last_error());
  clops_context_release(context);
  return status != CLOPS_OK;
}

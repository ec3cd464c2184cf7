/* Doubles the transpose of a matrix, on the best device. */
#include <clops/clops.h>
#include <stdio.h>

int main(void) {
  const float input[2][3] = {{1, 2, 3}, {4, 5, 6}};
  float output[3][2];
  clops_context *context = NULL;
  clops_tensor matrix = {0}, transposed, doubled = {0};

  bool failed = clops_context_create(NULL, &context) ||
                clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(2, 3), &matrix) ||
                clops_tensor_upload(&matrix, input, sizeof input) ||
                clops_view_transpose(&matrix, 0, 1, &transposed) ||
                clops_mul_scalar(context, &transposed, clops_int(2), &doubled) ||
                clops_tensor_download(&doubled, output, sizeof output);
  if (failed)
    fprintf(stderr, "%s\n", clops_last_error());
  else
    for (int row = 0; row < 3; row++)
      printf("%g %g\n", output[row][0], output[row][1]);

  clops_tensor_release(&doubled);
  clops_tensor_release(&matrix);
  clops_context_release(context);
  return failed;
}

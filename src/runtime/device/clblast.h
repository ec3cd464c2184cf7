/* CLBlast's GEMM, if the library was built with it. */
#ifndef RUNTIME_DEVICE_CLBLAST_H
#define RUNTIME_DEVICE_CLBLAST_H

#include "runtime/device/driver.h"

/* out = alpha * a * b + beta * out, for one of the dense row-major matrices in each buffer. */
typedef struct clblast_product {
  cl_mem a, b, out, workspace;
  size_t m, n, k, index;
  bool is_f64, a_transposed, b_transposed;
  double alpha, beta;
} clblast_product;

clops_status clblast_workspace_bytes(const clblast_product *p, cl_command_queue queue,
                                     size_t *bytes);

/* This may build programs. `event` may be NULL. */
clops_status clblast_enqueue(const clblast_product *p, cl_command_queue queue, cl_event *event);

/* Empties CLBlast's global cache of programs, which would keep a cl_context alive. */
void clblast_let_go(void);

#endif

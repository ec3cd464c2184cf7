/* A transform as passes between two row-major temporaries, one pass for each factor of a length. */
#include "engines/fft/fft.h"

#include "engines/map/copy.h"
#include "runtime/call/launch.h"

enum { LARGEST_SMALL_RADIX = 8 };

typedef struct transform {
  clops_tensor current, spare;
  double half_turns;
  double scale; /* What is still to be applied. */
} transform;

/* A pass costs its radix for each element: the largest small factor, else the least prime one. */
static int64_t next_radix(int64_t length) {
  for (int64_t radix = LARGEST_SMALL_RADIX; radix > 1; radix--)
    if (length % radix == 0)
      return radix;
  for (int64_t radix = LARGEST_SMALL_RADIX + 1; radix * radix <= length; radix++)
    if (length % radix == 0)
      return radix;
  return length;
}

static clops_status run_pass(op_call *call, transform *work, int dim, int64_t done, int64_t radix) {
  clops_tensor from = work->current;
  clops_dtype real = dtype_of_parts(from.dtype);
  int64_t total = element_count(&from), length = from.shape[dim], inner = from.stride[dim];
  const divisor divisors[] = {divisor_of(inner), divisor_of(length), divisor_of(done),
                              divisor_of(done * radix)};
  int group = group_size(call, 256);
  launch kernel;
  launch_begin(&kernel, call, "fft/pass", group);
  define_dtype(&kernel, "T", real);
  pass_tensor(&kernel, &from);
  pass_tensor(&kernel, &work->spare);
  pass_long(&kernel, total);
  for (size_t i = 0; i < COUNT_OF(divisors); i++)
    PASS(&kernel, divisors[i]);
  pass_long(&kernel, radix);
  pass_long(&kernel, length / radix * inner);
  pass_number(&kernel, real, clops_float(work->half_turns));
  pass_number(&kernel, real, clops_float(work->scale));
  *work = (transform){work->spare, from, work->half_turns, 1};
  return launch_run(&kernel, divide_up(total, group));
}

clops_status fft_run(op_call *call, const clops_tensor *from, unsigned dims, bool forward,
                     double scale, const clops_tensor *to) {
  if (element_count(from) == 0)
    return CLOPS_OK;
  clops_dtype computed = from->dtype == CLOPS_C128 ? CLOPS_C128 : CLOPS_C64;
  transform work = {.half_turns = forward ? -2 : 2, .scale = scale};
  TRY(call_temporary(call, layout_contiguous(computed, shape_of(from)), &work.current));
  TRY(call_temporary(call, work.current, &work.spare));
  TRY(copy_tensor(call, from, &work.current));
  for (int dim = 0; dim < from->rank; dim++)
    for (int64_t done = 1; dims >> dim & 1 && done < from->shape[dim];) {
      int64_t radix = next_radix(from->shape[dim] / done);
      TRY(run_pass(call, &work, dim, done, radix));
      done *= radix;
    }
  return copy_tensor(call, &work.current, to);
}

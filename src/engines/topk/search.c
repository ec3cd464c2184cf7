/* Looking elements up in a set. */
#include "engines/map/copy.h"
#include "engines/topk/topk.h"
#include "runtime/call/launch.h"
#include "runtime/tuning/tuning.h"

/* A set of up to so many is compared whole, which spares the launches of a sort. */
TUNABLE(topk_unsorted_set, 128, 32, 0, INT32_MAX);

/* A tensor's elements, in row-major order, as a dense vector of a dtype. */
static clops_status as_vector(op_call *call, const clops_tensor *tensor, clops_dtype dtype,
                              clops_tensor *vector) {
  TRY(input_as(call, tensor, dtype, vector));
  TRY(contiguous_input(call, vector, vector));
  vector->shape[0] = element_count(tensor);
  vector->stride[0] = vector->rank = 1;
  return CLOPS_OK;
}

static clops_status sort_vector(op_call *call, clops_tensor *vector) {
  clops_tensor unsorted = *vector, indices;
  TRY(call_scratch(call, unsorted.dtype, unsorted.shape[0], vector));
  TRY(call_scratch(call, CLOPS_I64, unsorted.shape[0], &indices));
  return topk_run(call, &unsorted, 0, false, vector, &indices);
}

clops_status search_run(op_call *call, const clops_tensor *elements, const clops_tensor *set,
                        bool invert, const clops_tensor *found) {
  int64_t total = element_count(elements), count = element_count(set);
  if (total == 0 || count == 0)
    return fill_tensor(call, found, clops_bool(invert));
  clops_dtype dtype = dtype_promote(elements->dtype, set->dtype);
  bool sorts = count > TUNED(call, topk_unsorted_set);
  clops_tensor sought, others, dense = *found;
  TRY(as_vector(call, elements, dtype, &sought));
  TRY(as_vector(call, set, dtype, &others));
  if (sorts)
    TRY(sort_vector(call, &others));
  if (!is_contiguous(found))
    TRY(call_temporary(call, layout_contiguous(CLOPS_B8, shape_of(found)), &dense));
  launch kernel;
  int group = group_size(call, 256);
  launch_begin(&kernel, call, "topk/search", group);
  define_dtype(&kernel, "T", dtype);
  pass_long(&kernel, total);
  pass_tensor(&kernel, &sought);
  pass_long(&kernel, count);
  pass_tensor(&kernel, &others);
  pass_long(&kernel, sorts);
  pass_long(&kernel, invert);
  pass_tensor(&kernel, &dense);
  TRY(launch_run(&kernel, divide_up(total, group)));
  return is_contiguous(found) ? CLOPS_OK : copy_tensor(call, &dense, found);
}

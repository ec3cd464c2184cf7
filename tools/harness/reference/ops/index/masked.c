/* References of taking and putting the elements that a mask sets. */
#include "reference/reference.h"

typedef struct masking {
  const host_tensor *self, *mask, *source;
  extents shape; /* To which self and mask broadcast. */
} masking;

static number broadcast_element(const masking *job, const host_tensor *tensor, int64_t position) {
  return number_at(tensor, extents_narrow_position(&tensor->shape, &job->shape, position));
}

static bool plan_masked(reference_call *call) {
  masking *job = reference_state(call, sizeof *job);
  job->self = tensor_argument(call, "self");
  job->mask = tensor_argument(call, "mask");
  job->source = tensor_argument(call, "source");
  job->shape = job->self->shape;
  if (job->mask->dtype != CLOPS_B8 || !extents_broadcast(&job->shape, &job->mask->shape))
    return refuse_call(call, "the mask must be b8, and broadcast with self");
  int64_t count = extents_count(&job->shape), set = 0;
  for (int64_t position = 0; position < count; position++)
    set += broadcast_element(job, job->mask, position).integer;
  if (job->source && (job->source->dtype != job->self->dtype || job->source->count < set))
    return refuse_call(call, "source must have enough elements, of the dtype of self");
  if (!reference_variant(call))
    declare_result(call, job->self->dtype, job->source ? job->shape : EXTENTS(set));
  else if (extents_equal(&job->shape, &job->self->shape))
    declare_written(call, job->self);
  else
    return refuse_call(call, "the mask must broadcast to self");
  return split_into(call, EXTENTS(1), count);
}

static void follow_mask(reference_call *call, int64_t unit) {
  (void)unit;
  const masking *job = reference_state(call, sizeof *job);
  int64_t count = extents_count(&job->shape);
  for (int64_t position = 0, set = 0; position < count; position++) {
    bool is_set = broadcast_element(job, job->mask, position).integer;
    number own = broadcast_element(job, job->self, position);
    if (job->source)
      expect_exact(call, 0, position, is_set ? number_at(job->source, set) : own);
    else if (is_set)
      expect_exact(call, 0, set, own);
    set += is_set;
  }
}

REFERENCE(masked_select, "aten.masked_select.default", .plan = plan_masked, .unit = follow_mask)
REFERENCE(masked_scatter, "aten.masked_scatter.default", .plan = plan_masked, .unit = follow_mask)
REFERENCE(masked_scatter_, "aten.masked_scatter_.default", .plan = plan_masked, .unit = follow_mask,
          .variant = "in place")

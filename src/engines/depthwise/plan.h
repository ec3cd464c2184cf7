/* Cutting a depthwise convolution into tiles and strips. */
#ifndef ENGINES_DEPTHWISE_PLAN_H
#define ENGINES_DEPTHWISE_PLAN_H

#include "depthwise/tiling.h"
#include "engines/common/convolution_job.h"

enum { IMAGE, CHANNEL, ROW = 3, COLUMN };
/* Taps. A larger filter leaves fewer registers for the strip. */
enum { SMALL_FILTER = 9, MEDIUM_FILTER = 25, LARGE_FILTER = 49 };
enum { LANES = 32 }; /* Work-items that run together. */

/* One launch, in the terms of cl/depthwise/strip.cl. It computes `result`, `gradient` or both. */
typedef struct depthwise_job {
  convolution_axis rows, columns;
  bool backward;
  const clops_tensor *source;
  const clops_tensor *weight, *bias, *result;
  const clops_tensor *factor, *gradient, *bias_gradient;
} depthwise_job;

typedef struct depthwise_plan {
  depthwise_tiling tiling;
  bool is_staged;
  int group;
  int64_t scale; /* Of the group and its local memory, over the usual ones. */
  int64_t strip_columns, source_vector, result_vector;
  int64_t stages, local_bytes;
  int64_t most_planes;              /* Whose filters fit in local memory. */
  int64_t source_room, result_room; /* Elements of local memory. */
  int64_t parts;                    /* Groups that share a channel. */
} depthwise_plan;

/* A tensor that has the shape of the result, and whose layout the others should have. */
static inline const clops_tensor *leading_tensor(const depthwise_job *job) {
  return job->result ? job->result : job->factor;
}

static inline int64_t taps_of(const depthwise_job *job) {
  return job->rows.taps * job->columns.taps;
}

/* Of the gradients, for each channel. */
static inline int64_t sums_of(const depthwise_job *job) {
  return taps_of(job) + (job->bias_gradient != NULL);
}

/* Strips start at multiples of this many rows. */
static inline int64_t step_rows(const depthwise_job *job) {
  return job->backward ? job->rows.stride : 1;
}

static inline int64_t plane_steps(const depthwise_job *job) {
  return divide_up(leading_tensor(job)->shape[ROW], step_rows(job));
}

/* Whether each image is one run of memory, plane after plane. */
static inline bool is_planar(const clops_tensor *tensor) {
  clops_tensor image = *tensor;
  image.shape[IMAGE] = 1;
  return is_contiguous(&image);
}

static inline bool is_interleaved(const clops_tensor *tensor) {
  return tensor->shape[CHANNEL] > 1 && tensor->stride[CHANNEL] == 1;
}

depthwise_plan plan_depthwise(const op_call *call, const depthwise_job *job);

/* Completes the tile of a plan that has its sizes and its strips' width, if one fits. */
bool plan_depthwise_staged(const op_call *call, const depthwise_job *job, depthwise_plan *plan);

#endif

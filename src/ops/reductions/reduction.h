/* What reductions share: their dimensions and their results. */
#ifndef OPS_REDUCTIONS_REDUCTION_H
#define OPS_REDUCTIONS_REDUCTION_H

#include "dispatch/operator.h"
#include "engines/reduce/reduce.h"

/* An empty list stands for all dimensions. */
clops_status parse_dims(const clops_tensor *self, clops_ints list, unsigned *dims);

/* Refuses a job that has no term for each result. */
clops_status check_not_empty(const reduce_job *job);

/* Settles a result that is shaped like the job's kept dimensions. */
clops_status settle_reduced(op_call *call, const reduce_job *job, bool keepdim, clops_dtype dtype,
                            clops_tensor *slot);

/* Settles such a result, of the job's dtype, as its first output, and runs the job. */
clops_status reduce_into(op_call *call, reduce_job *job, bool keepdim, clops_tensor *slot);

/* The job of a vector norm, which is in `dtype` unless that is CLOPS_NO_DTYPE. */
clops_status describe_norm(const clops_tensor *self, double order, clops_ints dim,
                           clops_dtype dtype, reduce_job *job);

#endif

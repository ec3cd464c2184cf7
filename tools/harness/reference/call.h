/* Running a reference on a case. References themselves need only reference.h. */
#ifndef REFERENCE_CALL_H
#define REFERENCE_CALL_H

#include "reference/reference.h"
#include "reference/tolerance.h"

typedef enum result_kind {
  RESULT_NEW,
  RESULT_VIEW,
  RESULT_COPY,
  RESULT_ABSENT,
  RESULT_WRITTEN
} result_kind;
typedef enum result_values { VALUES_STATED, VALUES_JUDGED, VALUES_UNDEFINED } result_values;

typedef struct declared_result {
  result_kind kind;
  result_values values;
  clops_dtype dtype;
  extents shape;
  size_t tensor; /* Of a view or a written argument: its number among the call's tensors. */
  expectation *expected;
  size_t expected_count, expected_capacity;
} declared_result;

struct reference_call {
  const reference *reference; /* NULL if the operator has none. */
  const char *name;
  const case_arguments *bound;
  host_tensor *tensors; /* Every argument's, in order, as in a case_call. */
  size_t tensor_count;
  declared_result *results;
  size_t result_count, result_capacity;
  extents units;
  int64_t unit_cost, values_per_unit, current_unit;
  double flop;
  bool is_complete; /* Every value is stated, and not a sample. */
  bool is_refused;  /* As PyTorch would refuse it. Any other failure is the reference's fault. */
  bool has_failed;
  problem why;
  void *state;
  void **memory;
  size_t memory_count, memory_capacity;
};

/* What one case may cost. A case that needs more is sampled. */
typedef struct sample_budget {
  int64_t reads, values;
} sample_budget;

/* NULL if there is none. */
const reference *reference_find(const char *aten_name);

/* Makes the inputs, with contents that follow no rule yet. The call borrows `bound`. */
void reference_call_create(reference_call *call, const clops_operator *op,
                           const case_arguments *bound);

/* Runs the plan. Here and below, a failure leaves its reason in the call's `why`. */
bool reference_call_plan(reference_call *call);

/* Runs all the units of a planned call, or a seeded sample of them. */
bool reference_call_run(reference_call *call, sample_budget budget);

void reference_call_free(reference_call *call);

/* The name of the argument to which one of the call's tensors belongs. */
const char *reference_tensor_name(const reference_call *call, size_t tensor);

#endif

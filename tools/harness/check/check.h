/* Checking one case against its host reference. Threads may check cases on one harness at once. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "check/harness.h"
#include "reference/call.h"

typedef struct check_options {
  sample_budget budget;
  bool library_allocates; /* Passes empty slots, and so does without poison and guards. */
  uint32_t layout_seed;   /* If not 0, the slots get random layouts. */
  /* Optional: sees, or damages, the tensors and the results as the library leaves them. */
  void (*after_call)(const case_call *call, void *user);
  void *user;
} check_options;

typedef enum check_verdict {
  VERDICT_PASS,
  VERDICT_FAIL,        /* The library's answer is wrong. */
  VERDICT_UNSUPPORTED, /* The library or the device lacks what the case needs. */
  VERDICT_REFUSED,     /* The library calls the arguments wrong, or an index. */
  VERDICT_ERROR        /* Anything else went wrong. */
} check_verdict;

typedef struct check_outcome {
  check_verdict verdict;
  problem why; /* Unless it passed. */
  size_t values_compared;
  bool is_complete; /* Those are all the values. */
} check_outcome;

check_outcome check_case(harness *tools, const clops_operator *op, const case_arguments *bound,
                         const check_options *options);

#endif

/* What the tests on the mock driver share. Workloads assert nothing, so faults may meet them. */
#ifndef TESTS_LIFETIME_WORKLOAD_H
#define TESTS_LIFETIME_WORKLOAD_H

#include "faults.h"
#include "fixtures.h"
#include "mock.h"

/* With profiling. A NULL folder turns the disk cache off. */
clops_status workload_open(const char *cache_dir, const char *tuning, clops_context **context);

/* Transfers, a wrapped buffer, an index check and a product on a second queue, profiled. */
clops_status workload_run(clops_context *context, clops_dtype dtype);

/* All of a context's life. `launches` gets the mock's hash of a run that builds nothing. */
clops_status workload_round(const char *cache_dir, uint64_t *launches);

/* What the sweeps try. Those of files come last. */
enum { FAULT_KINDS = 7 };
extern const fault faults[FAULT_KINDS];

/* The call must have got over the fault, or have named it. */
void assert_fits(fault planned, clops_status status);

/* What a test must give back. */
typedef struct holdings {
  int64_t heap_bytes, device_bytes, objects, files;
} holdings;

holdings holdings_now(void);
void assert_holdings(holdings expected);

#endif

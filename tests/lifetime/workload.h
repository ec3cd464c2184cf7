/* A small program's use of the library. It asserts nothing, so faults and threads may meet it. */
#ifndef TESTS_LIFETIME_WORKLOAD_H
#define TESTS_LIFETIME_WORKLOAD_H

#include "api/fixtures.h"
#include "lifetime/faults.h"
#include "lifetime/mock.h"

/* With profiling. A NULL folder turns the disk cache off. */
clops_status workload_open(const char *cache_dir, const char *tuning, clops_context **context);

/* Transfers, a wrapped buffer, an index check and a product, under the profiler. */
clops_status workload_run(clops_context *context, clops_dtype dtype);

/* All of a context's life. `launches` gets the mock's hash of a run that builds nothing. */
clops_status workload_round(const char *cache_dir, uint64_t *launches);

/* What a test must give back. */
typedef struct holdings {
  int64_t heap_bytes, device_bytes, objects, files;
} holdings;

holdings holdings_now(void);
void assert_holdings(holdings expected);

#endif

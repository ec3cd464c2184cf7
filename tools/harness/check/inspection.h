/* Looking at buffers on the device. All findings come back together, in one read. */
#ifndef CHECK_INSPECTION_H
#define CHECK_INSPECTION_H

#include "check/harness.h"
#include "check/kernel_types.h"
#include "reference/tolerance.h"

typedef struct inspection {
  harness *tools;
  clops_buffer *findings; /* The tallies, and then a chunk for each sample. */
  unsigned char *bytes;   /* The host's copy. */
  size_t size, tally_bytes, sample_count;
} inspection;

/* End it after a failure too. */
bool inspection_begin(inspection *look, harness *tools, size_t tallies, size_t samples,
                      problem *why);

/*
 * Queues a scan of all that a call must leave alone in the tensor's buffer: everything, or if the
 * tensor is written, everything else. The scans before and after the call cancel in the tally's
 * checksum unless something changed. The one after also counts the written elements with poison.
 */
typedef enum scan_time { BEFORE_CALL, AFTER_CALL } scan_time;
bool inspection_scan(inspection *look, size_t tally, const clops_tensor *tensor, bool is_written,
                     scan_time time, problem *why);

/* Queues the fetching of the expected elements as the next samples. */
bool inspection_gather(inspection *look, const clops_tensor *tensor, const expectation *expected,
                       size_t count, problem *why);

/* Waits for the device. Call it once anything is gathered, even after a failure. */
clops_status inspection_read(inspection *look);

scan_tally inspection_tally(const inspection *look, size_t tally);
number inspection_sample(const inspection *look, size_t sample, clops_dtype dtype);

void inspection_end(inspection *look);

#endif

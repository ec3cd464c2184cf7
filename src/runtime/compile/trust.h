/*
 * Fast paths that lean on more than a driver promises must prove themselves first. A verdict holds
 * for one device, driver, tuning and kernel source, and is kept in the disk cache.
 */
#ifndef RUNTIME_COMPILE_TRUST_H
#define RUNTIME_COMPILE_TRUST_H

#include "runtime/call.h"

typedef struct fast_path {
  const char *name;
  const char *kernels[2]; /* One or two. A change to their source voids the verdict. */
  int variant;
  /* Runs in a call of its own. The message of a failure becomes the reason that users see. */
  clops_status (*prove)(op_call *trial, int variant);
} fast_path;

/*
 * Runs the proof if there is no verdict yet. Precompiling only builds the proof's programs, and
 * presumes that it will pass. `path` must be static. False without a context.
 */
bool is_trusted(op_call *call, const fast_path *path);

/* Gives the path up for this context, for the reason in this thread's last error. */
void distrust(op_call *call, const fast_path *path);

/* For proofs. Unlike the public waits, these leave a pending index error to the user's next one. */
clops_status trial_wait(const op_call *trial);

/* Fails unless two temporaries of one layout hold the same bits. */
clops_status trial_require_same(const op_call *trial, const clops_tensor *found,
                                const clops_tensor *expected);

#endif

/* The launches that a profile has recorded. These need the context's lock. */
#ifndef RUNTIME_QUEUE_PROFILE_H
#define RUNTIME_QUEUE_PROFILE_H

#include "runtime/queue/state.h"

/* Takes over the event, also if it fails or the recording has stopped. */
clops_status profile_add(struct profile *profile, profiled_launch launched);

void profile_free(struct profile *profile);

#endif

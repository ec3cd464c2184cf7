/* The self-test of gemv/fragments. */
#ifndef ENGINES_GEMV_SELF_TEST_H
#define ENGINES_GEMV_SELF_TEST_H

#include "runtime/call/self_test.h"

/* For TIER_EMULATED or TIER_MMA. */
const fast_path *gemv_self_test(int tier);

#endif

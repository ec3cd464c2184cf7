/* The self-tests of attention's tiers, for choose_tier. Inference need not build a backward pass.
 */
#ifndef ENGINES_ATTENTION_SELF_TEST_H
#define ENGINES_ATTENTION_SELF_TEST_H

#include "engines/tile/tier.h"

extern const fast_path attention_forward_self_tests[], attention_backward_self_tests[];

#endif

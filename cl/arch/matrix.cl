/*
 * The matrix instructions of a TIER, behind one set of primitives. The group's first CONSUMERS
 * work-items share tiles of TILE_ROWS rows, and a constant number of columns up to TILE_COLUMNS.
 * Each tier defines the layout that tile/accumulators.cl describes, and these:
 *
 *   multiply_operands(accumulators, columns, a, b, depth, adds)
 *       starts the product of two operands in local memory, which is added or else assigned
 *   await_products(accumulators, columns, n)
 *       waits until at most the last n products are under way, so that these may be read
 *
 * With HAS_REGISTER_OPERANDS, multiply_registers is the same for an `a` of packed accumulators.
 */
#include "arch/tiers.h"
#include "common/base.cl"

/* An emulation need not be fast, and builds much sooner with its loops rolled. */
#define IS_EMULATED (TIER == TIER_EMULATED || TIER > TIER_EMULATION)
#if IS_EMULATED
#undef UNROLL
#define UNROLL NO_UNROLL
#endif

#include "arch/async_copy.cl"
#include "arch/matrix/operand.cl"
#include "common/vectors.cl"

#define CONSUMERS (2 * TILE_ROWS)
#define ACCUMULATORS(columns) ((columns) / 2)
#define HAS_REGISTER_OPERANDS (TIER == TIER_MMA || TIER == TIER_WGMMA)

#define CLEAR_UNLESS(adds, accumulators, columns)                                                  \
  UNROLL                                                                                           \
  for (int i_ = 0; i_ < ACCUMULATORS(TILE_COLUMNS); i_++)                                          \
    if (!(adds) && i_ < ACCUMULATORS(columns))                                                     \
  (accumulators)[i_] = 0

#if IS_WAVE_TIER(TIER)
#include "arch/matrix/waves.cl"
#else
#include "arch/matrix/warps.cl"
#if TIER == TIER_WGMMA
#include "arch/matrix/wgmma.cl"
#elif TIER == TIER_MMA
#include "arch/matrix/mma.cl"
#else
#include "arch/matrix/emulated.cl"
#endif
#endif

/* Only wgmma works in the background, and reads local memory by a way of its own. */
#if TIER != TIER_WGMMA
#define await_products(accumulators, columns, pending)
#define expose_operands()
#endif

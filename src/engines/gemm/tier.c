/* Choosing a tier, and holding it to the portable kernel's results. */
#include "engines/gemm/tier.h"

#include "engines/map/copy.h"
#include "engines/map/map.h"
#include "os/clock.h"
#include "runtime/self_test.h"
#include "runtime/tuning/tuning.h"

#include <math.h>
#include <stdlib.h>

/* The highest tier to use. TIER_EMULATED runs only if it is named. */
SWITCH_TUNABLE(gemm_tier, TIER_XMX16, TIER_XMX16, TIER_PORTABLE, TIER_XMX16);
/* If gemm_tier names a tier of AMD or Intel, any device runs it, with its instruction emulated. */
SWITCH_TUNABLE(gemm_emulate, 0, 0, 0, 1);

enum { CLBLAST_NEVER, CLBLAST_IF_FASTER, CLBLAST_ALWAYS };
SWITCH_TUNABLE(gemm_clblast, CLBLAST_IF_FASTER, CLBLAST_NEVER, CLBLAST_NEVER, CLBLAST_ALWAYS);

enum { RACE_ROUNDS = 12 };

/* CLBlast races us on a cube of this side, and serves only products of that size or more. */
SWITCH_TUNABLE(gemm_clblast_side, 2048, 1024, 1, 4096);

/* Earlier assemblers lack tensor maps, or make their strides 16 times too long. */
static bool assembles_tensor_maps(const clops_device_info *info) {
  return strtol(info->driver, NULL, 10) >= 555;
}

/* NVIDIA reports 48 KiB, but grants a static array more; the tier's self-test checks that. */
tier_traits gemm_tier_traits(const op_call *call, int tier) {
  if (tier == TIER_WGMMA)
    return (tier_traits){.local_bytes = 224 << 10,
                         .async_copies = true,
                         .async_products = true,
                         .bulk_copies = assembles_tensor_maps(&call->device->info),
                         .streams = true};
  if (tier == TIER_MMA)
    return (tier_traits){.local_bytes = 96 << 10, .async_copies = true};
  if (tier == TIER_EMULATED)
    return (tier_traits){.local_bytes = local_memory(call),
                         .async_copies = true,
                         .bulk_copies = true,
                         .streams = true};
  return (tier_traits){.local_bytes = local_memory(call)};
}

/* Small integers, so that every order of summing gives the same bits. */
static clops_status make_factor(op_call *test, clops_dtype dtype, clops_ints shape,
                                bool column_major, clops_tensor *factor) {
  clops_tensor counter = layout_contiguous(CLOPS_I32, shape);
  int order[] = {column_major ? 1 : 2, column_major ? 2 : 1, 0};
  TRY(call_temporary(test, layout_ordered(dtype, shape, order), factor));
  map job = {.expression = "(int)((uint)(a * a) * 2654435761U >> 29) - 4",
             .dtype = dtype,
             .inputs = {clops_tensor_value(&counter)},
             .counters = INPUT_A};
  return map_run(test, &job, factor);
}

/* `sizes` are the rows, the columns and the depth. */
static clops_status make_sample(op_call *test, clops_dtype dtype, const int64_t *sizes,
                                bool column_major, gemm *job) {
  *job = (gemm){.alpha = 1};
  TRY(make_factor(test, dtype, CLOPS_INTS(1, sizes[0], sizes[2]), column_major, &job->a));
  TRY(make_factor(test, dtype, CLOPS_INTS(1, sizes[2], sizes[1]), column_major, &job->b));
  TRY(call_temporary(test, layout_contiguous(dtype, CLOPS_INTS(1, sizes[0], sizes[1])), &job->out));
  return fill_tensor(test, &job->out, clops_float(NAN)); /* A pooled buffer may hold the answer. */
}

static clops_status compare_with_portable(op_call *test, int tier, clops_dtype dtype,
                                          const int64_t *sizes, bool column_major, gemm *sample) {
  gemm expected;
  TRY(make_sample(test, dtype, sizes, false, &expected));
  TRY(gemm_run_on(test, expected, TIER_PORTABLE));
  TRY(make_sample(test, dtype, sizes, column_major, sample));
  TRY(gemm_run_on(test, *sample, tier));
  return self_test_require_same(test, &sample->out, &expected.out);
}

/* These products reach both of a tier's instructions, both layouts of each factor, and each feed.
 */
static clops_status test_matrix_tier(op_call *test, int tier) {
  static const struct {
    const char *tile;
    clops_dtype dtype;
    bool column_major;
  } samples[] = {{"gemm_tile=9", CLOPS_F16, false}, /* The largest needs the most local memory. */
                 {"gemm_tile=1", CLOPS_BF16, true},
                 {"gemm_tile=14", CLOPS_F16, false}}; /* In bulk. */
  size_t count = COUNT_OF(samples) - !gemm_tier_traits(test, tier).bulk_copies;
  const int64_t sizes[] = {136, 248, 456}; /* One group meets edges, and laps its ring. */
  const device *real = test->device;
  device strained = {.info = real->info, .gpu_shapes = true};
  clops_status status = tuning_apply(&strained, "gemm_splits=1,compute_units=1");
  test->device = &strained;
  for (size_t i = 0; i < count && status == CLOPS_OK; i++) {
    gemm sample;
    status = tuning_apply(&strained, samples[i].tile);
    if (status == CLOPS_OK)
      status = compare_with_portable(test, tier, samples[i].dtype, sizes, samples[i].column_major,
                                     &sample);
  }
  test->device = real;
  return status;
}

static clops_status time_once(op_call *test, const gemm *sample, int tier, double *seconds) {
  double start = seconds_now();
  TRY(gemm_run_on(test, *sample, tier));
  TRY(self_test_wait(test));
  *seconds = seconds_now() - start;
  return CLOPS_OK;
}

/* Before version 1.6.3 CLBlast is wrong on some devices. */
static clops_status test_clblast(op_call *test, int dtype) {
  int64_t side = TUNED(test, gemm_clblast_side);
  gemm sample;
  double ours = 0, theirs = 0;
  for (int column_major = 1; column_major >= 0; column_major--)
    TRY(compare_with_portable(test, TIER_CLBLAST, (clops_dtype)dtype,
                              (const int64_t[]){side, side, side}, column_major, &sample));
  /* The verdict is kept, so other work on the device must not hand it a win. */
  for (int round = 0, lost = 0; round < RACE_ROUNDS; round++) {
    TRY(time_once(test, &sample, TIER_PORTABLE, &ours));
    TRY(time_once(test, &sample, TIER_CLBLAST, &theirs));
    if (theirs > ours && ++lost > 1)
      return FAILURE(CLOPS_ERROR_UNSUPPORTED, "it takes %.0f%% longer than the portable kernel",
                     100 * (theirs / ours - 1));
  }
  return CLOPS_OK;
}

#define MATRIX_TIER(tier, name)                                                                    \
  [tier] = {name, {"gemm/pipelined", "gemm/streamed"}, tier, test_matrix_tier}
#define WITH_EMULATION(tier, name)                                                                 \
  MATRIX_TIER(tier, name), MATRIX_TIER((tier) + TIER_EMULATION, "emulated " name)
static const fast_path matrix_tiers[] = {MATRIX_TIER(TIER_EMULATED, "emulated matrix units"),
                                         MATRIX_TIER(TIER_MMA, "mma.sync"),
                                         MATRIX_TIER(TIER_WGMMA, "wgmma"),
                                         WITH_EMULATION(TIER_WMMA_RDNA3, "WMMA of RDNA 3"),
                                         WITH_EMULATION(TIER_WMMA_RDNA4, "WMMA of RDNA 4"),
                                         WITH_EMULATION(TIER_MFMA, "MFMA"),
                                         WITH_EMULATION(TIER_XMX8, "XMX on 8 lanes"),
                                         WITH_EMULATION(TIER_XMX16, "XMX on 16 lanes")};
static const fast_path clblast_f32 = {
    "CLBlast for f32", {"gemm/portable"}, CLOPS_F32, test_clblast};
static const fast_path clblast_f64 = {
    "CLBlast for f64", {"gemm/portable"}, CLOPS_F64, test_clblast};

static bool is_offered(const op_call *call, int tier) {
  static const uint32_t needs[] = {[TIER_MMA] = CLOPS_FEATURE_PTX,
                                   [TIER_WGMMA] = CLOPS_FEATURE_WGMMA,
                                   [TIER_WMMA_RDNA3] = CLOPS_FEATURE_WMMA_RDNA3,
                                   [TIER_WMMA_RDNA4] = CLOPS_FEATURE_WMMA_RDNA4,
                                   [TIER_MFMA] = CLOPS_FEATURE_MFMA,
                                   [TIER_XMX8] = CLOPS_FEATURE_XMX,
                                   [TIER_XMX16] = CLOPS_FEATURE_XMX};
  const clops_device_info *info = &call->device->info;
  if (tier == TIER_EMULATED)
    return TUNED(call, gemm_tier) == TIER_EMULATED;
  if (needs[tier] == CLOPS_FEATURE_XMX && info->sub_group_size != (tier == TIER_XMX8 ? 8 : 16))
    return false;
  return info->features & needs[tier];
}

static bool takes_clblast(op_call *call, const gemm *job) {
  int64_t policy = TUNED(call, gemm_clblast);
  if (policy == CLBLAST_NEVER || !gemm_suits_clblast(call, job))
    return false;
  if (policy == CLBLAST_ALWAYS)
    return true;
  if (call->mode == CALL_PRECOMPILE) /* Its race is still to come, and only ours can be cached. */
    return false;
  int64_t side = smaller(job->a.shape[2], smaller(job->out.shape[1], job->out.shape[2]));
  return HAS_CLBLAST && side >= TUNED(call, gemm_clblast_side) &&
         passes_self_test(call, job->out.dtype == CLOPS_F32 ? &clblast_f32 : &clblast_f64);
}

int gemm_tier_for_dtype(op_call *call, clops_dtype dtype) {
  if (!dtype_in(dtype, HALVES))
    return TIER_PORTABLE;
  int tier = (int)TUNED(call, gemm_tier);
  if (tier > TIER_WGMMA && TUNED(call, gemm_emulate))
    return passes_self_test(call, &matrix_tiers[tier + TIER_EMULATION]) ? tier + TIER_EMULATION
                                                                        : TIER_PORTABLE;
  while (tier != TIER_PORTABLE &&
         !(is_offered(call, tier) && passes_self_test(call, &matrix_tiers[tier])))
    tier--;
  return tier;
}

int gemm_tier_for(op_call *call, const gemm *job) {
  return takes_clblast(call, job) ? TIER_CLBLAST : gemm_tier_for_dtype(call, job->out.dtype);
}

bool gemm_tier_gives_way(op_call *call, int tier, clops_status status) {
  if (status != CLOPS_ERROR_BUILD || tier <= TIER_PORTABLE)
    return false;
  fast_path_give_up(call, &matrix_tiers[tier]);
  return true;
}

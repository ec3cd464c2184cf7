/* First contact with other people's machines: what is listed, chosen and advised, and limits. */
#include "runtime/call/call.h"
#include "runtime/device/advice.h"
#include "workload.h"

#include <string.h>

#define C12 "OpenCL C 1.2 "
#define NEO "cl_intel_subgroups cl_intel_device_attribute_query"

static void expect_in(const char *whole, const char *part) {
  ck_assert_msg(strstr(whole, part), "\"%s\" lacks \"%s\"", whole, part);
}

START_TEST(clover_is_passed_over_and_rusticl_explained) {
  PLUG_IN({"Clover", "RX 580", "", "OpenCL C 1.1 ", VENDOR_AMD, 4, 36, 8}, {.platform = "rusticl"});
  size_t count = 1;
  ASSERT_FAILS(clops_device_count(&count), CLOPS_ERROR_NO_DEVICE,
               "Clover has only OpenCL C 1.1 for RX 580");
  expect_in(clops_last_error(), "RUSTICL_ENABLE names");
}
END_TEST

static size_t found_by(const char *selector) {
  size_t index = SIZE_MAX;
  ASSERT_OK(clops_device_find(selector, &index));
  return index;
}

START_TEST(a_vendors_driver_beats_mesa_on_the_same_card_only) {
  PLUG_IN({"rusticl", "Card: Mesa Arc", "", C12, VENDOR_INTEL, 3, 32, 16},
          {"Intel", "Card: Arc", NEO, C12, VENDOR_INTEL, 3, 512, 15},
          {"AMD", "Radeon gfx1103", "", C12, VENDOR_AMD, 9, 6, 4},
          {"rusticl", "Radeon RX 580", "", C12, VENDOR_AMD, 4, 36, 8});
  ck_assert_uint_eq(found_by("Card"), 1);
  ck_assert_uint_eq(found_by("Mesa Arc"), 0);
  ck_assert_uint_eq(found_by("Radeon"), 3);
}
END_TEST

START_TEST(a_vendors_driver_beats_microsofts) {
  PLUG_IN({"OpenCLOn12", "Iris Xe", "", C12, VENDOR_INTEL, 0, 1, 8},
          {"Intel", "Iris Xe", NEO, C12, VENDOR_INTEL, 0, 96, 6});
  ck_assert_uint_eq(found_by("Iris"), 1);
}
END_TEST

START_TEST(a_ryzen_under_mesa_has_more_than_its_carve_out) {
  PLUG_IN({"rusticl", "Radeon renoir", "", C12, VENDOR_AMD, 5, 8, 1},
          {"rusticl", "Radeon RX 550", "", C12, VENDOR_AMD, 1, 8, 2});
  mock.largest_buffer = (cl_ulong)2 << 30;
  clops_device_info info = {.size = sizeof info};
  ASSERT_OK(clops_device_describe(0, &info));
  ck_assert_uint_eq(info.global_memory, mock.largest_buffer);
  ck_assert_uint_eq(found_by("Radeon"), 1);
}
END_TEST

START_TEST(only_some_turings_have_tensor_cores) {
  static const struct {
    const char *name;
    uint32_t feature;
  } rows[] = {{"NVIDIA GeForce RTX 2060", CLOPS_FEATURE_MMA_TURING},
              {"Tesla T4", CLOPS_FEATURE_MMA_TURING},
              {"NVIDIA GeForce GTX 1660", 0},
              {"NVIDIA T400", 0}};
  mock.capability = 75;
  cl_device_id id = NULL;
  ASSERT_OK(device_select("0", &id));
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    device described;
    mock.name = rows[i].name;
    ASSERT_OK(device_describe(id, &described));
    ck_assert_uint_eq(described.info.features,
                      CLOPS_FEATURE_FP64 | CLOPS_FEATURE_SUB_GROUPS | rows[i].feature);
  }
}
END_TEST

static clops_context *open_card(void) {
  return open_context(
      (clops_context_options){.flags = CLOPS_CONTEXT_NO_DISK_CACHE,
                              .tuning = ON_ONE_THREAD ",gemm_clblast=0,skip_proofs=1"});
}

START_TEST(vendors_are_known_by_number_under_any_driver) {
  static const struct {
    mock_card card;
    gpu_class expected;
    int64_t units;
    uint64_t sub_group;
  } rows[] = {{{"Intel", "Arc", NEO, C12, VENDOR_INTEL, 3, 512, 15}, CLASS_INTEL_8, 32, 0},
              {{"rusticl", "Arc", "cl_khr_subgroup_shuffle", C12, VENDOR_INTEL, 3, 32, 16},
               CLASS_INTEL_8,
               32,
               8},
              {{"rusticl", "Navi", "cl_khr_subgroup_shuffle", C12, VENDOR_AMD, 3, 60, 16},
               CLASS_RDNA,
               60,
               32},
              {{"AMD", "gfx1030", "cl_khr_subgroup_shuffle", C12, VENDOR_AMD, 3, 30, 16},
               CLASS_RDNA,
               60,
               32},
              {{"rusticl", "Vega", "", C12, VENDOR_AMD, 3, 64, 8}, CLASS_GCN, 64, 0},
              {{"ARM", "Mali-G610", "", C12, 0xa8670000, 0, 4, 8}, CLASS_OTHER, 4, 0}};
  static mock_card card;
  mock.cards = &card, mock.card_count = 1;
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    card = rows[i].card;
    clops_context *context = open_card();
    op_call call;
    call_begin(&call, "test", context, CALL_PREPARE);
    ck_assert_int_eq(call.device->gpu_class, rows[i].expected);
    ck_assert_int_eq(compute_units(&call), rows[i].units);
    ck_assert_uint_eq(call.device->info.sub_group_size, rows[i].sub_group);
    clops_context_release(context);
  }
}
END_TEST

static clops_status multiply(clops_context *context, clops_dtype dtype, int64_t side) {
  clops_scope_begin();
  clops_tensor a = {0}, product = {0};
  clops_tensor_create(context, dtype, CLOPS_INTS(side, side), &a);
  clops_mm(context, &a, &a, &product);
  clops_synchronize(context);
  return clops_scope_end();
}

START_TEST(mma_is_tried_again_in_less_local_memory) {
  mock.capability = 86;
  /* Two stages of this tile take 64 KiB. */
  mock.refused = "#define TIER 2\n#define TILE_ROWS 128\n#define TILE_COLUMNS 128\n";
  clops_context *context = open_context((clops_context_options){
      .flags = CLOPS_CONTEXT_NO_DISK_CACHE, .tuning = ON_ONE_THREAD ",known_answers=0"});
  ASSERT_OK(multiply(context, CLOPS_BF16, 4096));
  expect_in(clops_context_fallback(context, 0), "mma.sync: ");
  ck_assert_pstr_eq(clops_context_fallback(context, 1), NULL);
  ck_assert_pstr_eq(clops_context_fast_path(context, 0), "mma.sync in 47 KiB");
  clops_context_release(context);
}
END_TEST

START_TEST(an_unknown_gpu_converts_through_half_only_if_that_is_exact) {
  static const struct {
    const char *platform;
    cl_device_fp_config config;
    bool converts;
  } rows[] = {{"QUALCOMM", CL_FP_ROUND_TO_NEAREST, false},
              {"Any", CL_FP_DENORM, false},
              {"ARM", CL_FP_DENORM | CL_FP_ROUND_TO_NEAREST, true},
              {"rusticl", CL_FP_ROUND_TO_NEAREST, true}};
  static mock_card card = {"", "Any", "cl_khr_fp16", C12, 0, 0, 4, 8};
  mock.cards = &card, mock.card_count = 1;
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    card.platform = rows[i].platform;
    mock.half_config = rows[i].config;
    mock.refused = rows[i].converts ? "#define HAS_FP16 0" : "#define HAS_FP16 1";
    clops_context *context = open_card();
    ASSERT_OK(multiply(context, CLOPS_F16, 64));
    clops_context_release(context);
  }
}
END_TEST

START_TEST(a_kernels_own_limit_brings_a_new_plan) {
  static mock_card card = {"Any", "Any", "", C12, 0, 0, 4, 8};
  mock.cards = &card, mock.card_count = 1;
  for (int turn = 0; turn < 3; turn++) {
    card.vendor = turn ? VENDOR_AMD : 0; /* With and without a dry run. */
    mock.kernel_limit = turn < 2 ? 96 : 32;
    clops_context *context = open_card();
    if (turn < 2)
      ASSERT_OK(multiply(context, CLOPS_F32, 512));
    else
      ASSERT_FAILS(multiply(context, CLOPS_F32, 512), CLOPS_ERROR_UNSUPPORTED, "work-groups of 32");
    ck_assert_int_eq(mock.largest_group, 64);
    clops_context_release(context);
  }
}
END_TEST

/* 2 * 8192^3 operations take 8 compute units of a Vega for seconds. */
START_TEST(a_long_launch_comes_in_flushed_parts) {
  PLUG_IN({"rusticl", "Vega 8", "", C12, VENDOR_AMD, 0, 8, 8});
  clops_context *context = open_context((clops_context_options){
      .flags = CLOPS_CONTEXT_NO_DISK_CACHE,
      .tuning = "submit_thread=0,flush_interval=100000000,gemm_clblast=0,skip_proofs=1"});
  ASSERT_OK(multiply(context, CLOPS_F32, 8192));
  clops_statistics figures = {.size = sizeof figures};
  ASSERT_OK(clops_context_statistics(context, &figures));
  ck_assert_uint_ge(figures.launches, 1100 / (8 * 8));
  ck_assert_int_ge(mock.flushes, figures.launches);
  ck_assert_int_eq(mock.launched_items, 64 * 64 * 256);
  ck_assert_int_eq(mock.misplaced_parts, 0);
  clops_context_release(context);
}
END_TEST

START_TEST(advice_fits_the_machine) {
  const os_card amd = {VENDOR_AMD, true, "/dev/dri/renderD128"}, intel = {VENDOR_INTEL, true, ""},
                locked = {VENDOR_AMD, false, "/dev/dri/renderD129"};
  const struct {
    findings found;
    const char *part; /* NULL for silence. */
  } rows[] = {
      {{.has_device = true, .has_rusticl = true}, NULL},
      {{.has_device = true, .has_gpu = true, .cards = {intel}, .card_count = 1}, NULL},
      {{.has_device = true, .cards = {intel}, .card_count = 1}, "intel-opencl-icd-legacy1"},
      {{.has_device = true, .cards = {amd}, .card_count = 1}, "install mesa-opencl-icd"},
      {{.has_device = true, .cards = {amd}, .card_count = 1}, "/dev/kfd"},
      {{.has_device = true, .cards = {locked}, .card_count = 1}, "renderD129. Join the group"},
      {{.has_device = true, .has_rusticl = true, .cards = {amd}, .card_count = 1},
       "only with RUSTICL_ENABLE=radeonsi"},
      {{.has_rusticl = true, .rusticl_enable = "radeonsi", .cards = {amd}, .card_count = 1},
       "Install Mesa 23.1"}};
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    char advice[2048];
    write_advice(&rows[i].found, advice, sizeof advice);
    if (rows[i].part)
      expect_in(advice, rows[i].part);
    else
      ck_assert_str_eq(advice, "");
  }
}
END_TEST

SUITE(cards, clover_is_passed_over_and_rusticl_explained,
      a_vendors_driver_beats_mesa_on_the_same_card_only, a_vendors_driver_beats_microsofts,
      a_ryzen_under_mesa_has_more_than_its_carve_out, only_some_turings_have_tensor_cores,
      mma_is_tried_again_in_less_local_memory,
      an_unknown_gpu_converts_through_half_only_if_that_is_exact,
      vendors_are_known_by_number_under_any_driver, a_kernels_own_limit_brings_a_new_plan,
      a_long_launch_comes_in_flushed_parts, advice_fits_the_machine)

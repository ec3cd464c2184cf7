/* Making contexts: their options, and structs from callers built for another version. */
#include "fixtures.h"
#include "runtime/call/call.h"

#include <stdio.h>

static clops_device_info device_with(clops_context_options options) {
  clops_context *context = open_context(options);
  clops_device_info info = {.size = sizeof info};
  ASSERT_OK(clops_context_device(context, &info));
  clops_context_release(context);
  return info;
}

START_TEST(reports_the_version_of_its_headers) {
  char version[32];
  snprintf(version, sizeof version, "%d.%d.%d", CLOPS_VERSION_MAJOR, CLOPS_VERSION_MINOR,
           CLOPS_VERSION_PATCH);
  ck_assert_str_eq(clops_version(), version);
}
END_TEST

START_TEST(names_dtypes_and_statuses) {
  for (clops_dtype dtype = CLOPS_B8; dtype <= CLOPS_F8_E5M2; dtype++) {
    clops_dtype found = CLOPS_NO_DTYPE;
    ASSERT_OK(clops_dtype_find(clops_dtype_name(dtype), &found));
    ck_assert_int_eq(found, dtype);
  }
  ASSERT_REFUSED(clops_dtype_find("f8", &(clops_dtype){0}), "f8");
  ck_assert_uint_eq(clops_dtype_size((clops_dtype)-1), 0);
  ck_assert_str_eq(clops_dtype_name((clops_dtype)(CLOPS_F32 + 32)), "none");
  for (clops_status status = CLOPS_OK; status <= CLOPS_ERROR_INDEX; status++)
    ck_assert_str_ne(clops_status_name(status), clops_status_name(status + 1));
}
END_TEST

START_TEST(refuses_options_without_a_size_or_with_unknown_flags) {
  clops_context *context = NULL;
  clops_context_options options = {0};
  ASSERT_REFUSED(clops_context_create(&options, &context), "sizeof(clops_context_options)");
  options = (clops_context_options){.size = sizeof options, .flags = 1 << 20};
  ASSERT_REFUSED(clops_context_create(&options, &context), "0x100000");
  ck_assert_ptr_null(context);
}
END_TEST

START_TEST(reads_no_further_than_an_older_caller_wrote) {
  clops_context_options older = {.size = offsetof(clops_context_options, tuning),
                                 .tuning = "this would be refused"};
  clops_context *context = NULL;
  ASSERT_OK(clops_context_create(&older, &context));
  clops_context_release(context);
}
END_TEST

START_TEST(accepts_newer_options_until_they_are_used) {
  struct {
    clops_context_options known;
    uint64_t unknown;
  } newer = {.known.size = sizeof newer};
  clops_context *context = NULL;
  ASSERT_OK(clops_context_create(&newer.known, &context));
  clops_context_release(context);
  newer.unknown = 1;
  ASSERT_FAILS(clops_context_create(&newer.known, &context), CLOPS_ERROR_UNSUPPORTED,
               clops_version());
}
END_TEST

START_TEST(writes_as_much_as_the_caller_has_room_for) {
  clops_device_info older = {.size = offsetof(clops_device_info, max_buffer), .max_buffer = 7};
  ASSERT_OK(clops_context_device(test_context(), &older));
  ck_assert_uint_eq(older.size, offsetof(clops_device_info, max_buffer));
  ck_assert_uint_gt(older.global_memory, 0);
  ck_assert_uint_eq(older.max_buffer, 7);

  struct {
    clops_statistics known;
    uint64_t unknown;
  } newer = {.known.size = sizeof newer, .unknown = 7};
  ASSERT_OK(clops_context_statistics(test_context(), &newer.known));
  ck_assert_uint_eq(newer.unknown, 0);
  ASSERT_REFUSED(clops_context_statistics(test_context(), &(clops_statistics){0}), "size is 0");
}
END_TEST

START_TEST(a_portable_context_keeps_only_f64) {
  uint32_t expected = device_with((clops_context_options){0}).features & CLOPS_FEATURE_FP64;
  clops_context_options portable = {.flags = CLOPS_CONTEXT_PORTABLE};
  ck_assert_uint_eq(device_with(portable).features, expected);

  char *old = override_variable("CLOPS_PORTABLE", "1");
  uint32_t features = device_with((clops_context_options){0}).features;
  restore_variable("CLOPS_PORTABLE", old);
  ck_assert_uint_eq(features, expected);
}
END_TEST

START_TEST(tuning_lowers_limits_and_refuses_nonsense) {
  clops_device_info tuned =
      device_with((clops_context_options){.tuning = "compute_units=3, max_group_size=64"});
  ck_assert_uint_eq(tuned.compute_units, 3);
  ck_assert_uint_eq(tuned.max_group_size, 64);

  const char *refusals[][2] = {{"speed=11", "speed"},
                               {"as_gpu", "as_gpu=NUMBER"},
                               {"as_gpu=yes", "whole number"},
                               {"as_gpu=2", "from 0 to 1"},
                               {"max_group_size=96", "power of two"}};
  for (size_t i = 0; i < COUNT_OF(refusals); i++) {
    clops_context_options options = {.size = sizeof options, .tuning = refusals[i][0]};
    ASSERT_REFUSED(clops_context_create(&options, &(clops_context *){NULL}), refusals[i][1]);
  }
}
END_TEST

START_TEST(f64_is_unsupported_on_a_device_without_it) {
  clops_context *context = open_context((clops_context_options){.tuning = "fp64=0"});
  clops_tensor doubles, out = {0};
  ASSERT_OK(clops_tensor_create(context, CLOPS_F64, CLOPS_INTS(4), &doubles));
  uint64_t in_use = statistics_of(context).bytes_in_use;
  ASSERT_FAILS(clops_mul(context, &doubles, &doubles, &out), CLOPS_ERROR_UNSUPPORTED, "f64");
  ck_assert_int_eq(out.dtype, CLOPS_NO_DTYPE);
  ck_assert_uint_eq(statistics_of(context).bytes_in_use, in_use);
  clops_tensor_release(&doubles);
  clops_context_release(context);
}
END_TEST

START_TEST(a_call_keeps_the_determinism_that_it_began_with) {
  clops_context *context = open_context((clops_context_options){0});
  op_call earlier, later;
  call_begin(&earlier, "earlier", context, CALL_RUN);
  ck_assert(!clops_context_is_deterministic(context));
  ASSERT_OK(clops_context_set_deterministic(context, true));
  call_begin(&later, "later", context, CALL_RUN);
  ck_assert(clops_context_is_deterministic(context));
  ck_assert(call_is_deterministic(&later) && !call_is_deterministic(&earlier));
  clops_context_release(context);
}
END_TEST

START_TEST(null_is_refused_or_ignored_as_documented) {
  clops_context_release(NULL);
  clops_buffer_retain(NULL);
  clops_buffer_release(NULL);
  clops_tensor_release(NULL);
  ck_assert_uint_eq(clops_buffer_size(NULL), 0);
  ck_assert_int_eq(clops_tensor_count(NULL), 0);
  ASSERT_REFUSED(clops_context_create(NULL, NULL), "context");
  ASSERT_REFUSED(clops_synchronize(NULL), "context");
  ASSERT_REFUSED(clops_context_trim(NULL), "context");
  ASSERT_REFUSED(clops_context_seed(NULL, 0), "context");
  ASSERT_REFUSED(clops_context_device(test_context(), NULL), "clops_device_info");
  ASSERT_REFUSED(clops_buffer_create(NULL, 1, &(clops_buffer *){NULL}), "context");
  ASSERT_REFUSED(clops_tensor_upload(NULL, "", 0), "tensor");
  ASSERT_REFUSED(clops_device_count(NULL), "count");
}
END_TEST

SUITE(context, reports_the_version_of_its_headers, names_dtypes_and_statuses,
      refuses_options_without_a_size_or_with_unknown_flags,
      reads_no_further_than_an_older_caller_wrote, accepts_newer_options_until_they_are_used,
      writes_as_much_as_the_caller_has_room_for, a_portable_context_keeps_only_f64,
      tuning_lowers_limits_and_refuses_nonsense, f64_is_unsupported_on_a_device_without_it,
      a_call_keeps_the_determinism_that_it_began_with, null_is_refused_or_ignored_as_documented)

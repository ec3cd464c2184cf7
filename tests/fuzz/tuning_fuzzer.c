/* Any bytes as a tuning file, which is read and then rewritten, and as CLOPS_TUNING. */
#include "fuzzer.h"
#include "runtime/tuning/format.h"

#include <string.h>

static void expect_values_in_range(const device *target) {
  for (size_t i = 0; tunable_at(i); i++) {
    const tunable *choice = tunable_at(i);
    int64_t value = tuned_value(target, choice);
    EXPECT(value == choice->for_gpu || (value >= choice->least && value <= choice->most));
  }
}

static clops_status read_into(device *target, const char *bytes, size_t size) {
  text skipped = {0};
  *target = imagined_device;
  clops_status status = tuning_format_read(bytes, size, target, &skipped);
  free(skipped.data);
  expect_values_in_range(target);
  return status;
}

/* The new text has the change, and keeps every other value. */
static void expect_rewritten(const char *bytes, size_t size, const device *before) {
  const tuning_change change = {"map_group", 64, false};
  const clops_device_info info = {.name = "a \"name\"\\\n"};
  text written = {0};
  device after;
  EXPECT(tuning_format_write(bytes, size, &change, 1, &info, &written) == CLOPS_OK);
  EXPECT(read_into(&after, written.data, written.length) == CLOPS_OK);
  for (size_t i = 0; tunable_at(i); i++) {
    bool is_changed = strcmp(tunable_at(i)->name, change.name) == 0;
    EXPECT(tuned_value(&after, tunable_at(i)) ==
           (is_changed ? change.value : tuned_value(before, tunable_at(i))));
  }
  free(written.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  device target;
  char *bytes = copy_substring((const char *)data, size);
  if (read_into(&target, bytes, size) == CLOPS_OK)
    expect_rewritten(bytes, size, &target);
  else
    EXPECT(target.override_count == 0);

  target = imagined_device;
  if (tuning_apply(&target, bytes) == CLOPS_OK && target.gpu_shapes)
    expect_values_in_range(&target);
  free(bytes);
  return 0;
}

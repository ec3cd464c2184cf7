/* What planners know of a device. */
#ifndef RUNTIME_DEVICE_DEVICE_H
#define RUNTIME_DEVICE_DEVICE_H

#include <clops/device.h>

struct _cl_device_id; /* NOLINT(bugprone-reserved-identifier) */
struct tunable;

enum { MOST_OVERRIDES = 128 };

typedef struct device {
  clops_device_info info;
  uint64_t fp_config; /* CL_DEVICE_SINGLE_FP_CONFIG. */
  bool has_64_bit_atomics;
  bool gpu_shapes; /* Whether work is shaped for a GPU. */
  struct override {
    const struct tunable *tunable;
    int64_t value;
  } overrides[MOST_OVERRIDES];
  int override_count;
  struct tunable_use *uses; /* NULL unless it is being tuned. */
} device;

/* Intel's GPUs give a work-item 128 registers, and only in their smallest sub-group. */
static inline bool has_few_registers(const device *target) {
  const clops_device_info *info = &target->info;
  return info->type == CLOPS_DEVICE_GPU &&
         (info->sub_group_size == 8 || info->sub_group_size == 16);
}

/* What calls without a context are planned for. */
extern const device imagined_device;

clops_status device_describe(struct _cl_device_id *id, clops_device_info *info);

clops_status device_has_extension(struct _cl_device_id *id, const char *name, bool *has);

/* The features that follow from a device's name, sub-group size and extensions: all but NVIDIA's.
 */
uint32_t device_features(const clops_device_info *info, const char *extensions);

clops_status device_select(const char *selector, struct _cl_device_id **id);

#endif

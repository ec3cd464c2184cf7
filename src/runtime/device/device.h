/* What planners know of a device. */
#ifndef RUNTIME_DEVICE_DEVICE_H
#define RUNTIME_DEVICE_DEVICE_H

#include "runtime/device/classes.h"

struct _cl_device_id; /* NOLINT(bugprone-reserved-identifier) */
struct _cl_kernel;    /* NOLINT(bugprone-reserved-identifier) */
struct tunable;

enum { MOST_OVERRIDES = 128 };

typedef struct device {
  clops_device_info info;
  uint32_t vendor;
  int bus; /* The card's PCI bus, or -1 if the driver does not tell. */
  gpu_class gpu_class;
  /*
   * 2 to this power of the driver's units make a compute unit. Intel's counts execution units, and
   * ROCm RDNA's work-group processors, which have two compute units each.
   */
  int unit_shift;
  int kernel_limit;   /* Unless it is 0, every kernel's own limit on its group, for tests. */
  uint64_t fp_config; /* CL_DEVICE_SINGLE_FP_CONFIG. */
  bool is_discrete, has_64_bit_atomics;
  bool converts_halves; /* Its type half keeps subnormals, and rounds to nearest. */
  bool has_watchdog;    /* It may be reset if a launch takes long. */
  bool starts_at_once;  /* Its driver needs no flush to start a command. */
  bool gpu_shapes;      /* Whether work is shaped for a GPU. */
  struct override {
    const struct tunable *tunable;
    int64_t value;
  } overrides[MOST_OVERRIDES];
  int override_count;
  struct tunable_use *uses; /* NULL unless it is being tuned. */
} device;

static inline const class_traits *class_traits_of(const device *target) {
  return &gpu_classes[target->gpu_class];
}

static inline bool has_few_registers(const device *target) {
  return class_traits_of(target)->registers <= 128;
}

static inline void set_compute_units(device *target, int64_t count) {
  target->info.compute_units = (uint64_t)count;
  target->unit_shift = 0;
}

/* Whether the driver is Mesa's rusticl. */
bool is_mesa(const device *target);

/* What calls without a context are planned for. */
extern const device imagined_device;

/* Fails with CLOPS_ERROR_UNSUPPORTED, and the reason, if the device cannot run our kernels. */
clops_status device_describe(struct _cl_device_id *id, device *target);

/* The most work-items in a group of this very kernel. */
size_t kernel_group_limit(const device *target, struct _cl_device_id *id,
                          struct _cl_kernel *kernel);

/* The features that follow from a device's name, sub-group size and extensions: all but NVIDIA's.
 */
uint32_t device_features(const clops_device_info *info, const char *extensions);

clops_status device_select(const char *selector, struct _cl_device_id **id);

#endif

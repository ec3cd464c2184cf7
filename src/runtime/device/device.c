/* Asking the driver about one device. */
#include "runtime/device/device.h"

#include "core/integers.h"
#include "os/cards.h"
#include "runtime/device/driver.h"
#include "runtime/device/queries.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const device imagined_device = {.info = {.type = CLOPS_DEVICE_GPU,
                                         .features = CLOPS_FEATURE_FP64,
                                         .compute_units = 32,
                                         .max_group_size = 256,
                                         .local_memory = 32 << 10,
                                         .global_memory = INT64_MAX,
                                         .global_cache = 4 << 20,
                                         .max_buffer = INT64_MAX},
                                .gpu_shapes = true};

bool is_mesa(const device *target) {
  return strstr(target->info.platform, "rusticl");
}

/* The caller frees the text. */
static clops_status device_text(cl_device_id id, cl_device_info query, char **text) {
  size_t size = 0;
  TRY(DRIVER(clGetDeviceInfo, id, query, 0, NULL, &size));
  *text = calloc(size + 1, 1);
  if (!*text)
    return OUT_OF_HOST_MEMORY();
  clops_status status = DRIVER(clGetDeviceInfo, id, query, size, *text, NULL);
  if (status != CLOPS_OK)
    free(*text);
  return status;
}

static clops_status copy_text(cl_device_id id, cl_device_info query, char *field, size_t room) {
  char *text = NULL;
  TRY(device_text(id, query, &text));
  snprintf(field, room, "%s", text + strspn(text, " "));
  for (size_t end = strlen(field); end > 0 && field[end - 1] == ' '; end--)
    field[end - 1] = 0;
  free(text);
  return CLOPS_OK;
}

static clops_status describe_names(cl_device_id id, clops_device_info *info) {
  TRY(copy_text(id, CL_DEVICE_NAME, info->name, sizeof info->name));
  TRY(copy_text(id, CL_DEVICE_VENDOR, info->vendor, sizeof info->vendor));
  TRY(copy_text(id, CL_DRIVER_VERSION, info->driver, sizeof info->driver));
  cl_platform_id platform = NULL;
  char name[1024], version[1024];
  TRY(DRIVER(clGetDeviceInfo, id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
  TRY(DRIVER(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
  TRY(DRIVER(clGetPlatformInfo, platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));
  snprintf(info->platform, sizeof info->platform, "%.80s, %.170s", name, version);
  return CLOPS_OK;
}

/* The answers have 4 or 8 bytes, and hosts are little-endian. */
static clops_status device_number(cl_device_id id, cl_device_info query, size_t size,
                                  uint64_t *number) {
  *number = 0;
  return DRIVER(clGetDeviceInfo, id, query, size, number, NULL);
}

static clops_status describe_limits(cl_device_id id, device *target) {
  clops_device_info *info = &target->info;
  uint64_t type = 0;
  TRY(device_number(id, CL_DEVICE_TYPE, sizeof(cl_device_type), &type));
  if (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU))
    info->type = type & CL_DEVICE_TYPE_CPU ? CLOPS_DEVICE_CPU : CLOPS_DEVICE_GPU;
  TRY(device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &info->compute_units));
  TRY(device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &info->max_group_size));
  TRY(device_number(id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &info->local_memory));
  TRY(device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info->global_memory));
  TRY(device_number(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof(cl_ulong), &info->global_cache));
  TRY(device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &info->max_buffer));
  /* Mesa counts only what the firmware sets aside for a Ryzen's graphics, which use more. */
  target->is_discrete = info->global_memory >= info->max_buffer;
  if (!target->is_discrete)
    info->global_memory = info->max_buffer;
  return CLOPS_OK;
}

/*
 * Asks a vendor's queries. A driver that does not answer one just gets the portable paths, but a
 * moment without memory must not decide that.
 */
typedef struct inquiry {
  cl_device_id id;
  clops_status status;
} inquiry;

static bool ask(inquiry *driver, cl_device_info query, size_t room, void *answer) {
  cl_int code = clGetDeviceInfo(driver->id, query, room, answer, NULL);
  if (driver_lacked_memory(code))
    driver->status = driver_status(code, "clGetDeviceInfo");
  return code == CL_SUCCESS;
}

static uint64_t ask_number(inquiry *driver, cl_device_info query) {
  cl_uint number = 0;
  return ask(driver, query, sizeof number, &number) ? number : 0;
}

static uint64_t smallest_intel_sub_group(inquiry *driver) {
  size_t sizes[16] = {0}, smallest = 0;
  bool answers = ask(driver, SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes);
  for (size_t i = 0; answers && i < COUNT_OF(sizes) && sizes[i]; i++)
    smallest = !smallest || sizes[i] < smallest ? sizes[i] : smallest;
  return smallest;
}

/*
 * Khronos has no such query. The largest group over its most sub-groups is exact on AMD's GPUs.
 * Others may fit a smaller group into narrower sub-groups.
 */
static uint64_t smallest_khronos_sub_group(inquiry *driver, const device *target) {
  int64_t count = (int64_t)ask_number(driver, MAX_NUM_SUB_GROUPS);
  int64_t size = count ? (int64_t)target->info.max_group_size / count : 0;
  int64_t most = target->vendor == VENDOR_AMD ? 64 : 8;
  return size > 1 ? (uint64_t)power_of_two_below(smaller(size, most)) : 0;
}

static uint64_t sub_group_size(inquiry *driver, const device *target, const char *extensions) {
  if (strstr(extensions, "cl_intel_required_subgroup_size"))
    return smallest_intel_sub_group(driver);
  if (strstr(extensions, "cl_amd_device_attribute_query"))
    return ask_number(driver, WAVEFRONT_WIDTH_AMD);
  if (strstr(extensions, "cl_nv_device_attribute_query"))
    return ask_number(driver, WARP_SIZE_NV);
  return strstr(extensions, "cl_khr_subgroup_shuffle") ? smallest_khronos_sub_group(driver, target)
                                                       : 0;
}

/*
 * AMD's own drivers name a device by its architecture. Only known ones are listed, since their
 * compiler ends the process on an instruction that the chip lacks.
 */
static uint32_t amd_instructions(const clops_device_info *info) {
  static const struct {
    const char *prefix;
    uint64_t wave;
    uint32_t feature;
  } known[] = {{"gfx110", 32, CLOPS_FEATURE_WMMA_RDNA3}, {"gfx115", 32, CLOPS_FEATURE_WMMA_RDNA3},
               {"gfx120", 32, CLOPS_FEATURE_WMMA_RDNA4}, {"gfx90a", 64, CLOPS_FEATURE_MFMA},
               {"gfx94", 64, CLOPS_FEATURE_MFMA},        {"gfx950", 64, CLOPS_FEATURE_MFMA},
               {"gfx906", 64, CLOPS_FEATURE_DOT2},       {"gfx908", 64, CLOPS_FEATURE_DOT2},
               {"gfx1011", 32, CLOPS_FEATURE_DOT2},      {"gfx1012", 32, CLOPS_FEATURE_DOT2},
               {"gfx103", 32, CLOPS_FEATURE_DOT2}};
  for (size_t i = 0; i < COUNT_OF(known); i++)
    if (strncmp(info->name, known[i].prefix, strlen(known[i].prefix)) == 0 &&
        info->sub_group_size == known[i].wave)
      return known[i].feature;
  return 0;
}

uint32_t device_features(const clops_device_info *info, const char *extensions) {
  uint32_t features = 0;
  if (strstr(extensions, "cl_khr_fp16"))
    features |= CLOPS_FEATURE_FP16;
  if (strstr(extensions, "cl_khr_fp64"))
    features |= CLOPS_FEATURE_FP64;
  if (strstr(extensions, "cl_khr_subgroups") || strstr(extensions, "cl_intel_subgroups") ||
      strstr(extensions, "cl_khr_subgroup_shuffle"))
    features |= CLOPS_FEATURE_SUB_GROUPS;
  if (strstr(extensions, "cl_amd_device_attribute_query"))
    features |= amd_instructions(info);
  if (strstr(extensions, "cl_intel_subgroup_matrix_multiply_accumulate") &&
      (info->sub_group_size == 8 || info->sub_group_size == 16))
    features |= CLOPS_FEATURE_XMX;
  return features;
}

/* GTX 16, MX and T400 to T1200 are sm_75 too, and run mma.sync slowly on their other units. */
static bool turing_has_tensor_cores(const clops_device_info *info) {
  return strstr(info->name, "RTX") || strstr(info->name, "Tesla T4");
}

static clops_status describe_nvidia(inquiry *driver, device *target) {
  uint64_t major = 0;
  TRY(device_number(driver->id, COMPUTE_CAPABILITY_MAJOR_NV, sizeof(cl_uint), &major));
  if (major >= 8)
    target->info.features |= CLOPS_FEATURE_PTX;
  else if (major >= 3)
    target->info.features |= CLOPS_FEATURE_SUB_GROUPS;
  if (major == 7 && ask_number(driver, COMPUTE_CAPABILITY_MINOR_NV) == 5 &&
      turing_has_tensor_cores(&target->info))
    target->info.features |= CLOPS_FEATURE_MMA_TURING;
  if (major == 9)
    target->info.features |= CLOPS_FEATURE_WGMMA;
  target->has_watchdog = ask_number(driver, KERNEL_EXEC_TIMEOUT_NV);
  target->starts_at_once = !OS_BATCHES_COMMANDS;
  return CLOPS_OK;
}

/* Mesa counts whole cores. Before it had the query, Intel's driver served cores of eight units. */
static int intel_unit_shift(inquiry *driver, const char *extensions) {
  bool tells = strstr(extensions, "cl_intel_device_attribute_query");
  return tells && ask_number(driver, NUM_EUS_PER_SUB_SLICE_INTEL) > 8 ? 4
         : strstr(extensions, "cl_intel_subgroups")                   ? 3
                                                                      : 0;
}

/* cl_khr_fp16 promises neither. Mesa never reports subnormals, whatever the device does. */
static bool converts_halves(inquiry *driver, const device *target) {
  const cl_device_fp_config needed = CL_FP_DENORM | CL_FP_ROUND_TO_NEAREST;
  cl_device_fp_config config = 0;
  return target->gpu_class != CLASS_OTHER || is_mesa(target) ||
         (ask(driver, HALF_FP_CONFIG, sizeof config, &config) && (config & needed) == needed);
}

static int pci_bus(inquiry *driver) {
  struct {
    cl_uint domain, bus, device, function;
  } khronos;
  struct {
    cl_uint type;
    cl_uchar unused[17], bus, device, function;
  } amd;
  if (ask(driver, PCI_BUS_INFO_KHR, sizeof khronos, &khronos))
    return (int)(khronos.bus & 255);
  return ask(driver, TOPOLOGY_AMD, sizeof amd, &amd) ? amd.bus : -1;
}

static clops_status describe_features(inquiry *driver, const char *extensions, device *target) {
  clops_device_info *info = &target->info;
  info->sub_group_size = sub_group_size(driver, target, extensions);
  info->features = device_features(info, extensions);
  target->has_64_bit_atomics = strstr(extensions, "cl_khr_int64_base_atomics");
  target->is_discrete &= !ask_number(driver, CL_DEVICE_HOST_UNIFIED_MEMORY);
  target->bus = info->type == CLOPS_DEVICE_GPU ? pci_bus(driver) : -1;
  target->gpu_class = class_of(info, target->vendor);
  /* llvmpipe imitates a GPU: it runs work-items side by side in the lanes of its vectors. */
  target->gpu_shapes = target->gpu_class != CLASS_CPU;
  target->has_watchdog = info->type == CLOPS_DEVICE_GPU && !(info->features & CLOPS_FEATURE_MFMA);
  if (target->gpu_class == CLASS_INTEL_8 || target->gpu_class == CLASS_INTEL_16)
    target->unit_shift = intel_unit_shift(driver, extensions);
  if (target->gpu_class == CLASS_RDNA && !is_mesa(target))
    target->unit_shift = -1;
  target->converts_halves = info->features & CLOPS_FEATURE_FP16 && converts_halves(driver, target);
  return strstr(extensions, "cl_nv_compiler_options") ? describe_nvidia(driver, target) : CLOPS_OK;
}

static clops_status check_usable(cl_device_id id, const clops_device_info *info) {
  static const struct {
    cl_device_info query;
    const char *otherwise;
  } needs[] = {{CL_DEVICE_AVAILABLE, "is not available"},
               {CL_DEVICE_COMPILER_AVAILABLE, "has no compiler"},
               {CL_DEVICE_ENDIAN_LITTLE, "is big-endian"}};
  for (size_t i = 0; i < COUNT_OF(needs); i++) {
    uint64_t answer = 0;
    TRY(device_number(id, needs[i].query, sizeof(cl_bool), &answer));
    if (!answer)
      return FAILURE(CLOPS_ERROR_UNSUPPORTED, "%s %s", info->name, needs[i].otherwise);
  }
  char version[64];
  TRY(copy_text(id, CL_DEVICE_OPENCL_C_VERSION, version, sizeof version));
  if (strncmp(version, "OpenCL C 1.0", 12) == 0 || strncmp(version, "OpenCL C 1.1", 12) == 0)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "%.*s has only %.12s for %s, and 1.2 is needed",
                   (int)strcspn(info->platform, ","), info->platform, version, info->name);
  return CLOPS_OK;
}

clops_status device_describe(cl_device_id id, device *target) {
  *target = (device){.info.size = sizeof target->info};
  TRY(describe_names(id, &target->info));
  TRY(check_usable(id, &target->info));
  TRY(describe_limits(id, target));
  TRY(DRIVER(clGetDeviceInfo, id, CL_DEVICE_VENDOR_ID, sizeof(cl_uint), &target->vendor, NULL));
  TRY(device_number(id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof(cl_bitfield), &target->fp_config));
  char *extensions = NULL;
  TRY(device_text(id, CL_DEVICE_EXTENSIONS, &extensions));
  inquiry driver = {id, CLOPS_OK};
  clops_status status = describe_features(&driver, extensions, target);
  free(extensions);
  return status == CLOPS_OK ? driver.status : status;
}

/* NVIDIA's driver understates it, and its assembler always fits the group that a kernel requires.
 */
size_t kernel_group_limit(const device *target, cl_device_id id, cl_kernel kernel) {
  size_t limit = (size_t)target->kernel_limit;
  if (!limit && target->vendor != VENDOR_NVIDIA)
    clGetKernelWorkGroupInfo(kernel, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
  return limit ? limit : SIZE_MAX;
}

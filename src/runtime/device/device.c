/* Asking the driver about one device. */
#include "runtime/device/device.h"

#include "core/integers.h"
#include "runtime/device/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The queries of vendors' extensions. */
enum {
  COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
  WARP_SIZE_NV = 0x4003,
  WAVEFRONT_WIDTH_AMD = 0x4043,
  SUB_GROUP_SIZES_INTEL = 0x4108
};

const device imagined_device = {.info = {.type = CLOPS_DEVICE_GPU,
                                         .features = CLOPS_FEATURE_FP64,
                                         .compute_units = 32,
                                         .max_group_size = 256,
                                         .local_memory = 32 << 10,
                                         .global_memory = INT64_MAX,
                                         .global_cache = 4 << 20,
                                         .max_buffer = INT64_MAX},
                                .gpu_shapes = true};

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

static clops_status describe_limits(cl_device_id id, clops_device_info *info) {
  uint64_t type = 0;
  TRY(device_number(id, CL_DEVICE_TYPE, sizeof(cl_device_type), &type));
  if (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU))
    info->type = type & CL_DEVICE_TYPE_CPU ? CLOPS_DEVICE_CPU : CLOPS_DEVICE_GPU;
  TRY(device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &info->compute_units));
  TRY(device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &info->max_group_size));
  TRY(device_number(id, CL_DEVICE_LOCAL_MEM_SIZE, sizeof(cl_ulong), &info->local_memory));
  TRY(device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info->global_memory));
  TRY(device_number(id, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, sizeof(cl_ulong), &info->global_cache));
  return device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &info->max_buffer);
}

static clops_status smallest_intel_sub_group(cl_device_id id, uint64_t *smallest) {
  size_t sizes[16] = {0}, bytes = 0;
  TRY(DRIVER(clGetDeviceInfo, id, SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, &bytes));
  *smallest = sizes[0];
  for (size_t i = 1; i < bytes / sizeof *sizes; i++)
    *smallest = sizes[i] < *smallest ? sizes[i] : *smallest;
  return CLOPS_OK;
}

/* A driver that names an extension but does not answer its query just gets the portable paths. */
static uint64_t sub_group_size(cl_device_id id, const char *extensions) {
  uint64_t size = 0;
  clops_status status = CLOPS_OK;
  if (strstr(extensions, "cl_intel_required_subgroup_size"))
    status = smallest_intel_sub_group(id, &size);
  else if (strstr(extensions, "cl_amd_device_attribute_query"))
    status = device_number(id, WAVEFRONT_WIDTH_AMD, sizeof(cl_uint), &size);
  else if (strstr(extensions, "cl_nv_device_attribute_query"))
    status = device_number(id, WARP_SIZE_NV, sizeof(cl_uint), &size);
  return status == CLOPS_OK ? size : 0;
}

/*
 * AMD's own drivers name a device by its architecture. Only known ones are listed, since their
 * compiler ends the process on an instruction that the chip lacks.
 */
static uint32_t amd_matrix_units(const clops_device_info *info) {
  static const struct {
    const char *prefix;
    uint64_t wave;
    uint32_t feature;
  } known[] = {{"gfx110", 32, CLOPS_FEATURE_WMMA_RDNA3}, {"gfx115", 32, CLOPS_FEATURE_WMMA_RDNA3},
               {"gfx120", 32, CLOPS_FEATURE_WMMA_RDNA4}, {"gfx90a", 64, CLOPS_FEATURE_MFMA},
               {"gfx94", 64, CLOPS_FEATURE_MFMA},        {"gfx950", 64, CLOPS_FEATURE_MFMA}};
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
  if (strstr(extensions, "cl_khr_subgroups") || strstr(extensions, "cl_intel_subgroups"))
    features |= CLOPS_FEATURE_SUB_GROUPS;
  if (strstr(extensions, "cl_amd_device_attribute_query"))
    features |= amd_matrix_units(info);
  if (strstr(extensions, "cl_intel_subgroup_matrix_multiply_accumulate") &&
      (info->sub_group_size == 8 || info->sub_group_size == 16))
    features |= CLOPS_FEATURE_XMX;
  return features;
}

static clops_status describe_features(cl_device_id id, clops_device_info *info) {
  char *extensions = NULL;
  TRY(device_text(id, CL_DEVICE_EXTENSIONS, &extensions));
  info->sub_group_size = sub_group_size(id, extensions);
  info->features = device_features(info, extensions);
  bool nvidia = strstr(extensions, "cl_nv_compiler_options");
  free(extensions);
  uint64_t generation = 0;
  if (nvidia)
    TRY(device_number(id, COMPUTE_CAPABILITY_MAJOR_NV, sizeof(cl_uint), &generation));
  if (generation >= 8)
    info->features |= CLOPS_FEATURE_PTX;
  if (generation == 9)
    info->features |= CLOPS_FEATURE_WGMMA;
  return CLOPS_OK;
}

clops_status device_has_extension(cl_device_id id, const char *name, bool *has) {
  char *extensions = NULL;
  TRY(device_text(id, CL_DEVICE_EXTENSIONS, &extensions));
  *has = strstr(extensions, name);
  free(extensions);
  return CLOPS_OK;
}

clops_status device_describe(cl_device_id id, clops_device_info *info) {
  *info = (clops_device_info){.size = sizeof *info};
  TRY(describe_names(id, info));
  TRY(describe_limits(id, info));
  return describe_features(id, info);
}

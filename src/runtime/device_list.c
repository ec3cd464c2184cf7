/* Listing the machine's devices, and choosing one. */
#include "core/text.h"
#include "core/version.h"
#include "runtime/device.h"
#include "runtime/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

static struct listed_device {
  cl_device_id id;
  clops_device_info info;
} devices[MOST_DEVICES];
static size_t device_count;

static bool has_property(cl_device_id id, cl_device_info query) {
  cl_bool answer = CL_FALSE;
  return clGetDeviceInfo(id, query, sizeof answer, &answer, NULL) == CL_SUCCESS && answer;
}

static void list_platform(cl_platform_id platform) {
  cl_device_id ids[MOST_DEVICES];
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count) != CL_SUCCESS)
    return;
  for (cl_uint i = 0; i < count && i < MOST_DEVICES && device_count < MOST_DEVICES; i++)
    if (has_property(ids[i], CL_DEVICE_AVAILABLE) &&
        has_property(ids[i], CL_DEVICE_COMPILER_AVAILABLE) &&
        has_property(ids[i], CL_DEVICE_ENDIAN_LITTLE) &&
        device_describe(ids[i], &devices[device_count].info) == CLOPS_OK)
      devices[device_count++].id = ids[i];
}

/* A broken platform is passed over, so that it cannot hide the others. */
static void list_platforms(void) {
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_uint count = 0;
  if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) == CL_SUCCESS)
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
      list_platform(platforms[i]);
}

static void list_once(void) {
  static pthread_once_t listed = PTHREAD_ONCE_INIT;
  pthread_once(&listed, list_platforms);
}

const char *clops_device_advice(void) {
  list_once();
  for (size_t i = 0; i < device_count; i++)
    if (strstr(devices[i].info.platform, "NVIDIA"))
      return NULL;
  void *library = dlopen("libnvidia-opencl.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (!library)
    return NULL;
  dlclose(library);
  return "NVIDIA's OpenCL driver, libnvidia-opencl.so.1, is installed but offers no device, most "
         "likely because it is not registered. As root, run: mkdir -p /etc/OpenCL/vendors && echo "
         "libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd. With the CUDA toolkit's loader, "
         "setting OCL_ICD_FILENAMES=libnvidia-opencl.so.1 also works.";
}

static clops_status require_devices(void) {
  list_once();
  if (device_count > 0)
    return CLOPS_OK;
  const char *advice = clops_device_advice();
  return FAILURE(CLOPS_ERROR_NO_DEVICE, "no usable OpenCL device. %s",
                 advice ? advice
                        : "Install a driver. On Debian or Ubuntu: pocl-opencl-icd for any CPU, "
                          "intel-opencl-icd for Intel GPUs, ROCm or mesa-opencl-icd for AMD GPUs, "
                          "or NVIDIA's own driver.");
}

clops_status clops_device_count(size_t *count) {
  REQUIRE_POINTER(count);
  clops_status status = require_devices();
  *count = device_count;
  return status;
}

clops_status clops_device_describe(size_t index, clops_device_info *info) {
  TRY(require_devices());
  REQUIRE(index < device_count, "there is no device %zu: the last is %zu", index, device_count - 1);
  return sized_struct_write("clops_device_info", &devices[index].info, sizeof *info, info);
}

/* Compute units do not compare across vendors, so: a GPU, a discrete one, the most memory. */
static uint64_t merit(const struct listed_device *listed) {
  if (listed->info.type != CLOPS_DEVICE_GPU)
    return listed->info.type == CLOPS_DEVICE_CPU;
  bool discrete = !has_property(listed->id, CL_DEVICE_HOST_UNIFIED_MEMORY);
  return ((uint64_t)discrete << 62) + listed->info.global_memory + 2;
}

static bool contains(const char *whole, const char *part) {
  for (size_t length = strlen(part); *whole; whole++)
    if (strncasecmp(whole, part, length) == 0)
      return true;
  return false;
}

/* A number too large for an index, such as 4090, is part of a name. */
static bool selects(const char *selector, size_t index) {
  size_t digits = strspn(selector, "0123456789");
  if (digits > 0 && digits <= 2 && !selector[digits])
    return strtoul(selector, NULL, 10) == index;
  const clops_device_info *info = &devices[index].info;
  return !*selector || contains(info->name, selector) || contains(info->platform, selector);
}

static clops_status refuse_selector(const char *selector) {
  text list = {0};
  for (size_t i = 0; i < device_count; i++)
    text_add(&list, "%s%zu: %s", i ? "; " : "", i, devices[i].info.name);
  const char *advice = clops_device_advice();
  error_set("no device matches \"%s\". The devices are %s.%s%s", selector,
            list.failed ? "unknown" : list.data, advice ? " " : "", advice ? advice : "");
  free(list.data);
  return CLOPS_ERROR_NO_DEVICE;
}

clops_status clops_device_find(const char *selector, size_t *index) {
  REQUIRE_POINTER(index);
  TRY(require_devices());
  if (!selector || !*selector)
    selector = getenv("CLOPS_DEVICE");
  if (!selector)
    selector = "";
  size_t best = device_count;
  for (size_t i = 0; i < device_count; i++)
    if (selects(selector, i) &&
        (best == device_count || merit(&devices[i]) > merit(&devices[best])))
      best = i;
  if (best == device_count)
    return refuse_selector(selector);
  *index = best;
  return CLOPS_OK;
}

clops_status device_select(const char *selector, cl_device_id *id) {
  size_t index = 0;
  TRY(clops_device_find(selector, &index));
  *id = devices[index].id;
  return CLOPS_OK;
}

/* Listing the machine's devices, and choosing one. */
#include "core/integers.h"
#include "core/text.h"
#include "core/version.h"
#include "os/library.h"
#include "os/thread.h"
#include "runtime/device/device.h"
#include "runtime/device/driver.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

static struct listed_device {
  cl_device_id id;
  bool is_discrete;
  clops_device_info info;
} devices[MOST_DEVICES];
static size_t device_count;

/*
 * A broken platform or device is passed over, so that it cannot hide the others. A moment without
 * memory must not do that: it would leave a program on its CPU for good.
 */
static clops_status if_out_of_memory(clops_status status) {
  return status == CLOPS_ERROR_OUT_OF_MEMORY ? status : CLOPS_OK;
}

static clops_status list_device(cl_device_id id) {
  static const cl_device_info needs[] = {CL_DEVICE_AVAILABLE, CL_DEVICE_COMPILER_AVAILABLE,
                                         CL_DEVICE_ENDIAN_LITTLE};
  for (size_t i = 0; i < COUNT_OF(needs); i++) {
    cl_bool answer = CL_FALSE;
    TRY(DRIVER(clGetDeviceInfo, id, needs[i], sizeof answer, &answer, NULL));
    if (!answer)
      return CLOPS_OK;
  }
  struct listed_device *listed = &devices[device_count];
  TRY(device_describe(id, &listed->info));
  cl_bool unified = CL_FALSE; /* A newer driver need not answer. */
  TRY(if_out_of_memory(
      DRIVER(clGetDeviceInfo, id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL)));
  listed->id = id;
  listed->is_discrete = !unified;
  device_count++;
  return CLOPS_OK;
}

static clops_status list_platform(cl_platform_id platform) {
  cl_device_id ids[MOST_DEVICES];
  cl_uint count = 0;
  TRY(DRIVER(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, ids, &count));
  for (cl_uint i = 0; i < count && i < MOST_DEVICES && device_count < MOST_DEVICES; i++)
    TRY(if_out_of_memory(list_device(ids[i])));
  return CLOPS_OK;
}

static clops_status list_platforms(void) {
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_uint count = 0;
  TRY(DRIVER(clGetPlatformIDs, MOST_PLATFORMS, platforms, &count));
  for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
    TRY(if_out_of_memory(list_platform(platforms[i])));
  return CLOPS_OK;
}

/* Once this gives true, the list never changes. Otherwise the next call tries again. */
static clops_status list_devices(bool *found) {
  static os_mutex lock = OS_MUTEX_INITIALIZER;
  os_lock(&lock);
  clops_status status = device_count > 0 ? CLOPS_OK : if_out_of_memory(list_platforms());
  if (status != CLOPS_OK)
    device_count = 0;
  *found = device_count > 0;
  os_unlock(&lock);
  return status;
}

const char *clops_device_advice(void) {
  bool found = false;
  if (list_devices(&found) != CLOPS_OK)
    return NULL;
  for (size_t i = 0; found && i < device_count; i++)
    if (strstr(devices[i].info.platform, "NVIDIA"))
      return NULL;
  if (!os_library_is_installed("libnvidia-opencl.so.1"))
    return NULL;
  return "NVIDIA's OpenCL driver, libnvidia-opencl.so.1, is installed but offers no device, most "
         "likely because it is not registered. As root, run: mkdir -p /etc/OpenCL/vendors && echo "
         "libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd. With the CUDA toolkit's loader, "
         "setting OCL_ICD_FILENAMES=libnvidia-opencl.so.1 also works.";
}

static clops_status require_devices(void) {
  bool found = false;
  TRY(list_devices(&found));
  if (found)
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
  *count = status == CLOPS_OK ? device_count : 0;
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
  return ((uint64_t)listed->is_discrete << 62) + listed->info.global_memory + 2;
}

/* Not tolower, which in a Turkish locale would keep "nvidia" from NVIDIA. */
static int lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static bool contains(const char *whole, const char *part) {
  for (; *whole; whole++) {
    size_t same = 0;
    while (part[same] && lower(whole[same]) == lower(part[same]))
      same++;
    if (!part[same])
      return true;
  }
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

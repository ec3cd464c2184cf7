/* Making a kernel: from the disk cache, else from source. */
#include "runtime/build.h"

#include "core/integers.h"
#include "runtime/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* -w, because some drivers print their warnings. */
static const char options[] = "-cl-std=CL1.2 -w";

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static clops_status report_log(const clops_context *context, cl_program program, const char *name) {
  size_t size = 0;
  clGetProgramBuildInfo(program, context->cl_device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log)
    clGetProgramBuildInfo(program, context->cl_device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  error_set("the kernel %s does not build on %s:\n%s", name, context->device.info.name,
            log ? log : "");
  free(log);
  return CLOPS_ERROR_BUILD;
}

/* The kernel "map/flat" is the function map_flat. It keeps the program alive. */
static clops_status finish(const clops_context *context, cl_program program, const char *name,
                           cl_kernel *kernel) {
  cl_int code = clBuildProgram(program, 1, &context->cl_device, options, NULL, NULL);
  if (code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY)
    return report_log(context, program, name);
  TRY(driver_status(code, "clBuildProgram"));
  char function[128];
  snprintf(function, sizeof function, "%s", name);
  for (char *slash = strchr(function, '/'); slash; slash = strchr(slash, '/'))
    *slash = '_';
  *kernel = clCreateKernel(program, function, &code);
  return driver_status(code, "clCreateKernel");
}

static bool load(const clops_context *context, cache_key key, const char *name, cl_kernel *kernel) {
  size_t size = 0;
  unsigned char *binary = disk_cache_load(&context->cache, key, &size);
  if (!binary)
    return false;
  cl_program program = clCreateProgramWithBinary(context->cl, 1, &context->cl_device, &size,
                                                 (const unsigned char **)&binary, NULL, NULL);
  bool loaded = program && finish(context, program, name, kernel) == CLOPS_OK;
  if (program)
    clReleaseProgram(program);
  free(binary);
  return loaded;
}

/* A program has a binary for each device of its cl_context, though only ours was built. */
static void store(const clops_context *context, cache_key key, cl_program program) {
  enum { MOST_DEVICES = 64 };
  cl_device_id devices[MOST_DEVICES] = {0};
  size_t sizes[MOST_DEVICES] = {0}, ours = 0;
  unsigned char *binaries[MOST_DEVICES] = {0};
  size_t listed = 0;
  if (clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, &listed) != CL_SUCCESS)
    return;
  size_t count = listed / sizeof(cl_device_id);
  while (ours + 1 < count && devices[ours] != context->cl_device)
    ours++;
  if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL) ||
      sizes[ours] == 0)
    return;
  binaries[ours] = malloc(sizes[ours]);
  if (binaries[ours] && clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries,
                                         binaries, NULL) == CL_SUCCESS)
    disk_cache_store(&context->cache, key, binaries[ours], sizes[ours]);
  free(binaries[ours]);
}

/* For reading a program as the driver sees it, or giving it to another compiler. */
static void dump(cache_key key, const char *source) {
  const char *folder = getenv("CLOPS_DUMP_DIR");
  char path[1024];
  if (!folder || !*folder ||
      snprintf(path, sizeof path, "%s/%016" PRIx64 ".cl", folder, key.words[0]) >= (int)sizeof path)
    return;
  FILE *file = fopen(path, "w");
  if (file) {
    fputs(source, file);
    fclose(file);
  }
}

static clops_status compile(const clops_context *context, cache_key key, const char *name,
                            const char *source, cl_kernel *kernel) {
  cl_int code = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context->cl, 1, &source, NULL, &code);
  TRY(driver_status(code, "clCreateProgramWithSource"));
  clops_status status = finish(context, program, name, kernel);
  if (status == CLOPS_OK && *context->cache.folder)
    store(context, key, program);
  clReleaseProgram(program);
  return status;
}

static clops_status load_or_compile(clops_context *context, const char *name, const char *source,
                                    cl_kernel *kernel) {
  const clops_device_info *info = &context->device.info;
  const char *identity[] = {source,       options,      info->name,
                            info->vendor, info->driver, info->platform};
  cache_key key = cache_key_of(identity, COUNT_OF(identity));
  dump(key, source);
  double start = seconds_now();
  bool loaded = load(context, key, name, kernel);
  if (!loaded)
    TRY(compile(context, key, name, source, kernel));

  clops_statistics *statistics = &context->statistics;
  pthread_mutex_lock(&context->lock);
  ++*(loaded ? &statistics->programs_loaded : &statistics->programs_built);
  *(loaded ? &statistics->load_seconds : &statistics->build_seconds) += seconds_now() - start;
  pthread_mutex_unlock(&context->lock);
  return CLOPS_OK;
}

clops_status build_kernel(clops_context *context, const char *name, const char *preamble,
                          cl_kernel *kernel) {
  uint32_t features = context->device.info.features;
  text source = {0};
  text_add(&source, "#define HAS_FP16 %d\n#define HAS_FP64 %d\n#define HAS_PTX %d\n%s",
           !!(features & CLOPS_FEATURE_FP16), !!(features & CLOPS_FEATURE_FP64),
           !!(features & CLOPS_FEATURE_PTX), preamble);
  clops_status status = source_append(&source, name);
  if (status == CLOPS_OK)
    status = load_or_compile(context, name, source.data, kernel);
  free(source.data);
  return status;
}

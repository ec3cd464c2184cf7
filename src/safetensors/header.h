/*
 * The header of a safetensors file. The file begins with the header's size in 8 bytes. The header
 * is a JSON object, with each tensor's dtype, shape and range of bytes in the data that follow.
 */
#ifndef SAFETENSORS_HEADER_H
#define SAFETENSORS_HEADER_H

#include "core/json.h"

#include <clops/tensor.h>

enum {
  PREFIX_BYTES = 8,
  MOST_HEADER_BYTES = 32 << 20,
  PIECE_BYTES = 16 << 20 /* Data pass through the host in pieces of this size. */
};

#define METADATA "__metadata__"

/* Like REQUIRE, for a fault of the file. */
#define REQUIRE_OF_FILE(condition, ...)                                                            \
  do {                                                                                             \
    if (!(condition))                                                                              \
      return FAILURE(CLOPS_ERROR_FILE, __VA_ARGS__);                                               \
  } while (0)

typedef struct stored_tensor {
  const char *name;
  uint64_t begin, end; /* In the data. */
  const cJSON *entry;
} stored_tensor;

typedef struct file_header {
  cJSON *root;
  stored_tensor *tensors; /* By name. They tile the data. */
  size_t count;
} file_header;

/* The header's size, from the first bytes of a file. */
clops_status header_size(const unsigned char prefix[PREFIX_BYTES], uint64_t file_size,
                         size_t *size);

/* A zero must follow the text. The caller frees the header, after a failure too. */
clops_status header_parse(const char *json, size_t size, uint64_t data_bytes, file_header *header);
void header_free(file_header *header);

/* json_parse for a header or an index, whose root must be an object. */
clops_status parse_object(const char *json, size_t size, cJSON **root);

/* For an array whose elements begin with their names. It refuses a name that is there twice. */
clops_status sort_by_name(void *array, size_t count, size_t size, clops_status refusal);
const void *find_by_name(const void *array, size_t count, size_t size, const char *name);

/* A row-major layout that fills the tensor's bytes, or CLOPS_ERROR_UNSUPPORTED. */
clops_status stored_layout(const stored_tensor *tensor, clops_tensor *layout);

/* NULL if the format lacks the dtype. */
const char *stored_dtype_name(clops_dtype dtype);

#endif

/* Checking a header, which may hold anything. */
#include "safetensors/header.h"

#include "core/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const dtype_names[] = {
    [CLOPS_B8] = "BOOL",        [CLOPS_U8] = "U8",     [CLOPS_I8] = "I8",
    [CLOPS_I16] = "I16",        [CLOPS_I32] = "I32",   [CLOPS_I64] = "I64",
    [CLOPS_F16] = "F16",        [CLOPS_BF16] = "BF16", [CLOPS_F32] = "F32",
    [CLOPS_F64] = "F64",        [CLOPS_C64] = "C64",   [CLOPS_F8_E4M3] = "F8_E4M3",
    [CLOPS_F8_E5M2] = "F8_E5M2"};

const char *stored_dtype_name(clops_dtype dtype) {
  return (size_t)dtype < COUNT_OF(dtype_names) ? dtype_names[dtype] : NULL;
}

static clops_dtype dtype_named(const char *name) {
  for (size_t dtype = 0; dtype < COUNT_OF(dtype_names); dtype++)
    if (dtype_names[dtype] && strcmp(dtype_names[dtype], name) == 0)
      return (clops_dtype)dtype;
  return CLOPS_NO_DTYPE;
}

clops_status header_size(const unsigned char prefix[PREFIX_BYTES], uint64_t file_size,
                         size_t *size) {
  static const struct {
    const char *start, *kind;
  } strangers[] = {{"version ", "a pointer of Git LFS: fetch the file with `git lfs pull`"},
                   {"PK\3\4", "a zip archive, as torch.save writes: convert it to safetensors"},
                   {"GGUF", "a GGUF file, and no safetensors file"}};
  REQUIRE_OF_FILE(file_size >= PREFIX_BYTES, "it has only %" PRIu64 " bytes", file_size);
  for (size_t i = 0; i < COUNT_OF(strangers); i++)
    REQUIRE_OF_FILE(memcmp(prefix, strangers[i].start, strlen(strangers[i].start)) != 0, "it is %s",
                    strangers[i].kind);
  uint64_t stated = 0;
  for (int i = PREFIX_BYTES - 1; i >= 0; i--)
    stated = stated << 8 | prefix[i];
  REQUIRE_OF_FILE(stated <= file_size - PREFIX_BYTES,
                  "it is cut short, or is no safetensors file: its header would take %" PRIu64
                  " of its %" PRIu64 " bytes",
                  stated, file_size);
  REQUIRE_OF_FILE(stated <= MOST_HEADER_BYTES, "its header is larger than the limit of %d MiB",
                  MOST_HEADER_BYTES >> 20);
  *size = (size_t)stated;
  return CLOPS_OK;
}

clops_status parse_object(const char *json, size_t size, cJSON **root) {
  clops_status status = json_parse(json, size, root);
  if (status != CLOPS_OK)
    return status == CLOPS_ERROR_ARGUMENT ? CLOPS_ERROR_FILE : status;
  REQUIRE_OF_FILE(cJSON_IsObject(*root), "its JSON is no object");
  return CLOPS_OK;
}

static int by_name(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

clops_status sort_by_name(void *array, size_t count, size_t size, clops_status refusal) {
  qsort(array, count, size, by_name);
  for (size_t i = 1; i < count; i++) {
    const void *element = (const char *)array + i * size;
    if (by_name(element, (const char *)element - size) == 0)
      return FAILURE(refusal, "the name \"%s\" is given twice", *(const char *const *)element);
  }
  return CLOPS_OK;
}

const void *find_by_name(const void *array, size_t count, size_t size, const char *name) {
  return bsearch((const void *)&name, array, count, size, by_name);
}

/* NULL unless it is there just once. */
static const cJSON *field(const cJSON *entry, const char *name) {
  const cJSON *first = cJSON_IsObject(entry) ? cJSON_GetObjectItemCaseSensitive(entry, name) : NULL;
  for (const cJSON *later = first ? first->next : NULL; later; later = later->next)
    if (strcmp(later->string, name) == 0)
      return NULL;
  return first;
}

/* JSON's numbers are exact below 2^53. */
static bool lists_counts(const cJSON *list) {
  for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
    if (!cJSON_IsNumber(item) || item->valuedouble < 0 || item->valuedouble >= 0x1p53 ||
        item->valuedouble != trunc(item->valuedouble))
      return false;
  return list && cJSON_IsArray(list);
}

clops_status stored_layout(const stored_tensor *tensor, clops_tensor *layout) {
  const char *dtype_name = cJSON_GetStringValue(field(tensor->entry, "dtype"));
  const cJSON *shape = field(tensor->entry, "shape");
  REQUIRE_OF_FILE(dtype_name, "\"%s\" needs one dtype", tensor->name);
  REQUIRE_OF_FILE(lists_counts(shape), "\"%s\" needs one shape, of whole numbers", tensor->name);
  clops_dtype dtype = dtype_named(dtype_name);
  if (dtype == CLOPS_NO_DTYPE)
    return FAILURE(CLOPS_ERROR_UNSUPPORTED, "\"%s\" is %s, a dtype that libclops lacks",
                   tensor->name, dtype_name);
  int64_t sizes[CLOPS_MAX_RANK];
  size_t rank = 0;
  for (const cJSON *size = shape->child; size; size = size->next) {
    if (rank == CLOPS_MAX_RANK)
      return FAILURE(CLOPS_ERROR_UNSUPPORTED, "\"%s\" has over %d dimensions", tensor->name,
                     CLOPS_MAX_RANK);
    sizes[rank++] = (int64_t)size->valuedouble;
  }
  REQUIRE_OF_FILE(
      layout_from_sizes(tensor->name, dtype, (clops_ints){sizes, rank}, layout) == CLOPS_OK &&
          (uint64_t)element_count(layout) * clops_dtype_size(dtype) == tensor->end - tensor->begin,
      "\"%s\" has %" PRIu64 " bytes, which do not suit %s of %s", tensor->name,
      tensor->end - tensor->begin, INTS_TEXT(sizes, rank), dtype_name);
  return CLOPS_OK;
}

static clops_status read_entry(const cJSON *entry, stored_tensor *tensor) {
  const cJSON *range = field(entry, "data_offsets");
  REQUIRE_OF_FILE(lists_counts(range) && cJSON_GetArraySize(range) == 2 &&
                      range->child->valuedouble <= range->child->next->valuedouble,
                  "\"%s\" needs one pair of rising data_offsets", entry->string);
  *tensor = (stored_tensor){entry->string, (uint64_t)range->child->valuedouble,
                            (uint64_t)range->child->next->valuedouble, entry};
  clops_tensor layout;
  clops_status status = stored_layout(tensor, &layout);
  return status == CLOPS_ERROR_UNSUPPORTED ? CLOPS_OK : status;
}

static int by_place(const void *first, const void *second) {
  const stored_tensor *a = first, *b = second;
  return a->begin != b->begin ? (a->begin > b->begin ? 1 : -1)
                              : (a->end > b->end) - (a->end < b->end);
}

/* The format allows neither gaps nor overlap. */
static clops_status check_tiling(file_header *header, uint64_t data_bytes) {
  qsort(header->tensors, header->count, sizeof(stored_tensor), by_place);
  uint64_t end = 0;
  for (size_t i = 0; i < header->count; end = header->tensors[i++].end)
    REQUIRE_OF_FILE(header->tensors[i].begin == end, "the data of \"%s\" %s",
                    header->tensors[i].name,
                    header->tensors[i].begin < end ? "overlap another tensor's" : "follow a gap");
  REQUIRE_OF_FILE(end == data_bytes,
                  "it is %s: its tensors take %" PRIu64 " bytes, and it has %" PRIu64 " for them",
                  end > data_bytes ? "cut short" : "too long", end, data_bytes);
  return CLOPS_OK;
}

clops_status header_parse(const char *json, size_t size, uint64_t data_bytes, file_header *header) {
  *header = (file_header){0};
  REQUIRE_OF_FILE(size > 0 && *json == '{',
                  "it is no safetensors file: its header is no JSON object");
  TRY(parse_object(json, size, &header->root));
  header->tensors = calloc((size_t)cJSON_GetArraySize(header->root) + 1, sizeof(stored_tensor));
  if (!header->tensors)
    return OUT_OF_HOST_MEMORY();
  for (const cJSON *entry = header->root->child; entry; entry = entry->next)
    if (strcmp(entry->string, METADATA) != 0)
      TRY(read_entry(entry, &header->tensors[header->count++]));
  TRY(check_tiling(header, data_bytes));
  return sort_by_name(header->tensors, header->count, sizeof(stored_tensor), CLOPS_ERROR_FILE);
}

void header_free(file_header *header) {
  cJSON_Delete(header->root);
  free(header->tensors);
}

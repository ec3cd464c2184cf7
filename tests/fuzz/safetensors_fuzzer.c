/* Any bytes as a safetensors file. */
#include "core/layout.h"
#include "fuzzer.h"
#include "safetensors/header.h"

static void expect_sound(const file_header *header, uint64_t data_bytes) {
  uint64_t total = 0;
  for (const stored_tensor *each = header->tensors; each < header->tensors + header->count;
       each++) {
    EXPECT(each->begin <= each->end && each->end <= data_bytes);
    EXPECT(find_by_name(header->tensors, header->count, sizeof *each, each->name) == each);
    total += each->end - each->begin;
    clops_tensor layout;
    clops_status status = stored_layout(each, &layout);
    EXPECT(status == CLOPS_ERROR_UNSUPPORTED ||
           (status == CLOPS_OK && layout_check("it", &layout) == CLOPS_OK &&
            (uint64_t)element_span(&layout) * clops_dtype_size(layout.dtype) ==
                each->end - each->begin));
  }
  EXPECT(total == data_bytes);
}

static void parse(const uint8_t *bytes, size_t size, uint64_t data_bytes) {
  char *json = copy_substring((const char *)bytes, size);
  file_header header;
  clops_status status = header_parse(json, size, data_bytes, &header);
  EXPECT(status == CLOPS_OK || status == CLOPS_ERROR_FILE);
  if (status == CLOPS_OK)
    expect_sound(&header, data_bytes);
  header_free(&header);
  free(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t stated = 0;
  if (header_size(data, size, &stated) == CLOPS_OK)
    parse(data + PREFIX_BYTES, stated, size - PREFIX_BYTES - stated);
  parse(data, size, 64); /* As a header alone, it survives a change of its length. */
  return 0;
}

/* Scans and samples of buffers on the device. */
#include "check/inspection.h"

#include "check/inputs.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(SCAN_RANK > CLOPS_MAX_RANK, "a region holds any tensor");

bool inspection_begin(inspection *look, harness *tools, size_t tallies, size_t samples,
                      problem *why) {
  *look = (inspection){.tools = tools};
  look->tally_bytes = (tallies * sizeof(scan_tally) / CHUNK_BYTES + 1) * CHUNK_BYTES;
  look->size = look->tally_bytes + samples * CHUNK_BYTES;
  look->bytes = allocate(look->size, 1);
  if (clops_buffer_create(harness_context(tools), look->size, &look->findings))
    return problem_set(why, "%s", clops_last_error());
  return fill_pattern(tools, look->findings, 0, look->tally_bytes, 0, why);
}

static scan_region whole_buffer(const clops_buffer *buffer, size_t element_bytes) {
  uint64_t count = clops_buffer_size(buffer) / element_bytes;
  return (scan_region){.count = count,
                       .size = {count},
                       .stride = {1},
                       .rank = 1,
                       .element_bytes = (uint32_t)element_bytes};
}

static void add_dimension(scan_region *region, uint64_t size, uint64_t stride) {
  uint32_t last = region->rank - 1;
  region->count *= size;
  if (region->size[last] > 1 && stride == region->size[last] * region->stride[last]) {
    region->size[last] *= size;
    return;
  }
  if (region->size[last] > 1)
    last = region->rank++;
  region->size[last] = size;
  region->stride[last] = stride;
}

/* A sum has no order, so the dimensions go by rising stride, and a dense tensor needs only one. */
static scan_region region_of(const clops_tensor *tensor) {
  size_t part_bytes = clops_dtype_size(part_dtype(tensor->dtype));
  uint64_t parts = holds_complex(tensor->dtype) ? 2 : 1;
  scan_region region = {.offset = (uint64_t)tensor->offset * parts,
                        .count = parts,
                        .size = {parts},
                        .stride = {1},
                        .rank = 1,
                        .element_bytes = (uint32_t)part_bytes};
  bool is_added[CLOPS_MAX_RANK] = {false};
  for (int added = 0; added < tensor->rank; added++) {
    int next = -1;
    for (int dim = 0; dim < tensor->rank; dim++)
      if (!is_added[dim] && (next < 0 || tensor->stride[dim] < tensor->stride[next]))
        next = dim;
    is_added[next] = true;
    if (tensor->shape[next] != 1)
      add_dimension(&region, (uint64_t)tensor->shape[next], (uint64_t)tensor->stride[next] * parts);
  }
  return region;
}

static bool scan(inspection *look, uint32_t tally, const clops_tensor *tensor, scan_region region,
                 int32_t weight, int32_t counts_poison, problem *why) {
  uint64_t poison = poison_of(tensor->dtype) >> (64 - 8 * region.element_bytes);
  harness_argument arguments[] = {BY_BUFFER(tensor->buffer), BY_VALUE(region),
                                  BY_VALUE(weight),          BY_VALUE(counts_poison),
                                  BY_VALUE(poison),          BY_BUFFER(look->findings),
                                  BY_VALUE(tally),           {0}};
  uint64_t items = (region.count + SCAN_STEPS - 1) / SCAN_STEPS;
  return harness_launch(look->tools, KERNEL_SCAN, items, arguments, NULL, why);
}

bool inspection_scan(inspection *look, size_t tally, const clops_tensor *tensor, bool is_written,
                     scan_time time, problem *why) {
  int32_t weight = time == BEFORE_CALL ? 1 : -1;
  if (!is_written) {
    size_t word_bytes = clops_buffer_size(tensor->buffer) % 8 == 0 ? 8 : 1;
    return scan(look, (uint32_t)tally, tensor, whole_buffer(tensor->buffer, word_bytes), weight,
                false, why);
  }
  scan_region written = region_of(tensor);
  scan_region whole = whole_buffer(tensor->buffer, written.element_bytes);
  return scan(look, (uint32_t)tally, tensor, whole, weight, false, why) &&
         scan(look, (uint32_t)tally, tensor, written, -weight, time == AFTER_CALL, why);
}

bool inspection_gather(inspection *look, const clops_tensor *tensor, const expectation *expected,
                       size_t count, problem *why) {
  size_t offset = look->tally_bytes + look->sample_count * CHUNK_BYTES;
  for (size_t i = 0; i < count; i++) {
    int64_t place = storage_place(tensor, expected[i].position);
    memcpy(look->bytes + offset + i * CHUNK_BYTES, &place, sizeof place);
  }
  look->sample_count += count;
  uint32_t element_bytes = (uint32_t)clops_dtype_size(tensor->dtype);
  uint64_t first = offset / CHUNK_BYTES, items = count;
  harness_argument arguments[] = {BY_BUFFER(tensor->buffer), BY_VALUE(element_bytes),
                                  BY_BUFFER(look->findings), BY_VALUE(first),
                                  BY_VALUE(items),           {0}};
  return harness_write(look->tools, look->findings, offset, look->bytes + offset,
                       count * CHUNK_BYTES, why) &&
         harness_launch(look->tools, KERNEL_GATHER, items, arguments, NULL, why);
}

clops_status inspection_read(inspection *look) {
  return harness_read(look->tools, look->findings, look->bytes, look->size);
}

scan_tally inspection_tally(const inspection *look, size_t tally) {
  scan_tally found;
  memcpy(&found, look->bytes + tally * sizeof found, sizeof found);
  return found;
}

number inspection_sample(const inspection *look, size_t sample, clops_dtype dtype) {
  return number_load(dtype, look->bytes + look->tally_bytes + sample * CHUNK_BYTES);
}

void inspection_end(inspection *look) {
  clops_buffer_release(look->findings);
  free(look->bytes);
  *look = (inspection){0};
}

/* Joining tensors along a dimension, with as many in each launch as its arguments can describe. */
#include "engines/assemble/plan.h"
#include "engines/map/copy.h"
#include "runtime/tuning/tuning.h"

#include <clops/view.h>

/* The least elements of a result whose transposed parts are worth launches of their own. */
TUNABLE(assemble_apart_least, 1 << 19, 4096, 0, INT32_MAX);

enum { MOST_PARTS = 32, FEW_PARTS = 8, GUARANTEED_ARGUMENT_BYTES = 1024, LEAST_TILED_ROW = 16 };

/* Parts that wait for a launch, and where in the result the first begins. */
typedef struct batch {
  const clops_tensor *out;
  int dim, count;
  int64_t begin;
  clops_tensor parts[MOST_PARTS];
} batch;

/* The slice of the result that `count` parts fill. */
static clops_tensor place_of(const batch *waiting, const clops_tensor *parts, int count) {
  clops_tensor place = *waiting->out;
  place.offset += waiting->begin * place.stride[waiting->dim];
  place.shape[waiting->dim] = 0;
  for (int i = 0; i < count; i++)
    place.shape[waiting->dim] += parts[i].shape[waiting->dim];
  return place;
}

/* The join_table of cl/assemble/join.cl. With 32-bit indices it holds twice the parts. */
static void pass_table(launch *kernel, const assembly *plan, int joined, int slots) {
  uint64_t table[MOST_PARTS * (2 + CLOPS_MAX_RANK)] = {0}, *next = table + slots, begin = 0;
  for (int i = 0; i < slots; i++) {
    table[i] = begin;
    if (i >= plan->source_count)
      continue;
    const clops_tensor *part = &plan->sources[i];
    *next++ = (uint64_t)part->offset - begin * (uint64_t)part->stride[joined];
    begin += (uint64_t)part->shape[joined];
    for (int dim = plan->rank - 1; dim >= 0; dim--)
      *next++ = (uint64_t)part->stride[dim];
    launch_index_reaches(kernel, part->offset + element_span(part));
  }
  size_t count = (size_t)slots * (size_t)(2 + plan->rank);
  uint32_t narrow[COUNT_OF(table)];
  for (size_t i = 0; i < count; i++)
    narrow[i] = (uint32_t)table[i];
  if (kernel->needs_wide_index)
    pass_bytes(kernel, table, count * sizeof *table);
  else
    pass_bytes(kernel, narrow, count * sizeof *narrow);
}

/* For two parts or more. Returns the groups to run. */
static int64_t prepare_join(launch *kernel, op_call *call, const clops_tensor *parts, int count,
                            const clops_tensor *place) {
  clops_tensor sources[MOST_PARTS];
  for (int i = 0; i < count; i++)
    sources[i] = parts[i];
  assembly plan = {.out = *place, .sources = sources, .source_count = count};
  assembly_simplify(&plan);
  int joined = 0, slots = count > FEW_PARTS ? MOST_PARTS : (int)power_of_two_above(count);
  while (assembly_is_whole(&plan, joined))
    joined++;
  divisor sizes[CLOPS_MAX_RANK];
  for (int i = 0; i < plan.rank; i++)
    sizes[i] = divisor_of(plan.shape[plan.rank - 1 - i]);

  int64_t groups = assembly_begin(kernel, call, "assemble/join", &plan, WIDEST_UNIT);
  define_number(kernel, "PARTS", slots);
  define_number(kernel, "AXIS", plan.rank - 1 - joined);
  pass_bytes(kernel, sizes, (size_t)plan.rank * sizeof *sizes);
  pass_table(kernel, &plan, joined, slots);
  for (int i = 0; i < slots; i++)
    pass_buffer(kernel, i < count ? sources[i].buffer : NULL);
  return groups;
}

/* Writes the first `*count` parts, or lowers it to as many as fit one launch. Four always do. */
static clops_status write_parts(op_call *call, batch *waiting, const clops_tensor *parts,
                                int *count) {
  for (;; *count = *count > FEW_PARTS ? FEW_PARTS : FEW_PARTS / 2) {
    clops_tensor place = place_of(waiting, parts, *count);
    launch kernel;
    int64_t groups = *count > 1 ? prepare_join(&kernel, call, parts, *count, &place) : 0;
    if (*count > 1 &&
        (kernel.overflowed || launch_argument_bytes(&kernel) > GUARANTEED_ARGUMENT_BYTES))
      continue;
    waiting->begin += place.shape[waiting->dim];
    return *count > 1 ? launch_run(&kernel, groups) : copy_tensor(call, parts, &place);
  }
}

static clops_status flush(op_call *call, batch *waiting) {
  for (int done = 0, count = 0; done < waiting->count; done += count) {
    count = waiting->count - done;
    TRY(write_parts(call, waiting, waiting->parts + done, &count));
  }
  waiting->count = 0;
  return CLOPS_OK;
}

/* A part that needs a cast, or a transposition in tiles, is left to the map engine. */
static bool goes_apart(const op_call *call, const clops_tensor *part, const clops_tensor *out) {
  if (part->dtype != out->dtype)
    return true;
  for (int dim = 0; dim < out->rank; dim++)
    if (out->stride[dim] == 1 && part->stride[dim] > 1 && part->shape[dim] >= LEAST_TILED_ROW)
      return element_count(out) >= TUNED(call, assemble_apart_least);
  return false;
}

clops_status assemble_join(op_call *call, clops_tensors parts, int dim, const clops_tensor *out) {
  OFFER_TO_GRAPH(call, JOB_JOIN, (&(offered_join){parts, dim, out}));
  batch waiting;
  waiting.out = out;
  waiting.dim = dim;
  waiting.begin = waiting.count = 0;
  for (size_t i = 0; i < parts.count; i++) {
    clops_tensor part = parts.data[i];
    if (element_count(&part) == 0)
      continue;
    if (part.rank < out->rank)
      TRY(clops_view_unsqueeze(&part, dim, &part));
    bool is_apart = goes_apart(call, &part, out);
    if (is_apart || waiting.count == MOST_PARTS)
      TRY(flush(call, &waiting));
    waiting.parts[waiting.count++] = part;
    if (is_apart)
      TRY(flush(call, &waiting));
  }
  return flush(call, &waiting);
}

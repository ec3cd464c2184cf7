/* Planning top-k: a radix selection of k entries where lines are long, and then a sort. */
#include "engines/topk/topk.h"

#include "core/scalar.h"
#include "engines/common/lines.h"
#include "engines/reduce/reduce.h"
#include "runtime/tuning/tuning.h"
#include "topk/topk.h"

#include <math.h>

POWER_OF_TWO_TUNABLE(topk_group, 256, 64, 32, DIGIT_VALUES);
/* The elements that a work-item has in flight while it selects. */
TUNABLE(topk_steps, 8, 2, 1, 16);
/* The pairs that a compute unit compares in the time of the passes that this spares. */
TUNABLE(topk_unit_pairs, 1 << 19, 1 << 16, 0, 1 << 24);

enum {
  GROUPS_PER_UNIT = 4,
  LEAST_ROUNDS = 2,
  LONGEST_PART = 1 << 30,
  SHORTEST_RUN = 64,
  BATCH = 4,
  RANK_TEAM = 64
};

typedef struct plan {
  op_call *call;
  lines in, values, indices;
  topk_task task;
  int group;
  bool wide_keys;
  divisor parts; /* Of a line, during the selection. */
  int64_t part_length;
} plan;

static void describe_keys(topk_task *task, clops_dtype dtype, bool largest) {
  uint64_t all = UINT64_MAX >> (64 - 8 * dtype_size(dtype));
  task->sign = dtype == CLOPS_U8 ? 0 : all / 2 + 1;
  task->inverted = largest ? 0 : all;
  if (dtype_in(dtype, FLOATS))
    task->infinity = (uint64_t)scalar_bits(clops_float(INFINITY), dtype).as.integer;
}

/* Begins with what cl/topk/keys.cl needs. */
static void begin(launch *kernel, const plan *top, const char *name) {
  static const char *const bits[] = {[1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
  launch_begin(kernel, top->call, name, top->group);
  define_text(kernel, "BITS", bits[dtype_size(top->in.starts.dtype)]);
  define_text(kernel, "KEY", top->wide_keys ? "ulong" : "uint");
  pass_lines(kernel, "IN_RANK", &top->in);
  PASS(kernel, top->task);
}

static void begin_selecting(launch *kernel, const plan *top, const char *name,
                            const clops_tensor *totals) {
  begin(kernel, top, name);
  define_number(kernel, "STEPS", TUNED(top->call, topk_steps));
  PASS(kernel, top->parts);
  pass_long(kernel, top->part_length);
  pass_tensor(kernel, totals);
}

static clops_status allocate_entries(const plan *top, clops_tensor *entries) {
  return call_scratch(top->call, top->wide_keys ? CLOPS_I64 : CLOPS_I32,
                      2 * top->task.lines * top->task.k, entries);
}

static void split_lines(plan *top) {
  int64_t round = top->group * TUNED(top->call, topk_steps);
  int64_t filling = divide_up(compute_units(top->call) * GROUPS_PER_UNIT, top->task.lines);
  top->part_length = clamped(round_up(divide_up(top->task.length, filling), round),
                             LEAST_ROUNDS * round, LONGEST_PART);
  top->parts = divisor_of(divide_up(top->task.length, top->part_length));
}

/* Finds the k entries of each line, in no particular order. */
static clops_status select_entries(plan *top, clops_tensor *chosen) {
  split_lines(top);
  int64_t count = top->task.lines, parts = top->parts.value;
  int passes = dtype_size(top->in.starts.dtype);
  clops_tensor totals, histograms;
  TRY(allocate_entries(top, chosen));
  TRY(call_temporary(top->call, layout_contiguous(CLOPS_I64, CLOPS_INTS(passes, count, BINS)),
                     &totals));
  if (parts > 1)
    TRY(call_temporary(top->call, layout_contiguous(CLOPS_I64, CLOPS_INTS(count, parts, BINS)),
                       &histograms));
  launch kernel;
  clops_tensor total = totals;
  total.shape[0] = 1;
  for (int pass = 0; pass < passes; pass++, total.offset += total.stride[0]) {
    begin_selecting(&kernel, top, "topk/count", &totals);
    pass_long(&kernel, pass);
    pass_tensor(&kernel, parts > 1 ? &histograms : &total);
    TRY(launch_run(&kernel, count * parts));
    if (parts > 1)
      TRY(sum_tensor(top->call, &histograms, 1U << 1, &total));
  }
  begin_selecting(&kernel, top, "topk/gather", &totals);
  pass_tensor(&kernel, parts > 1 ? &histograms : NULL);
  pass_tensor(&kernel, chosen);
  return launch_run(&kernel, count * parts);
}

/* What cl/topk/places.cl needs. Without `sorted` the pass is the last. */
static void add_places(launch *kernel, const plan *top, const clops_tensor *sorted) {
  define_number(kernel, "LAST", !sorted);
  if (sorted) {
    pass_tensor(kernel, sorted);
    return;
  }
  pass_lines(kernel, "VALUES_RANK", &top->values);
  pass_lines(kernel, "INDICES_RANK", &top->indices);
}

/* The longest run that is cheap to sort by comparing all pairs, in lines of `count` entries. */
static int64_t affordable_run(const plan *top, int64_t count) {
  int64_t pairs = compute_units(top->call) * TUNED(top->call, topk_unit_pairs);
  return round_up(larger(pairs / top->task.lines / count, SHORTEST_RUN), BATCH);
}

/* Without `chosen` it takes whole lines. */
static clops_status rank_runs(const plan *top, const clops_tensor *chosen, divisor run,
                              const clops_tensor *sorted) {
  int64_t count = chosen ? top->task.k : top->task.length;
  divisor batches = divisor_of(divide_up(count, BATCH));
  int team = smaller(count, run.value) > SHORTEST_RUN ? (int)smaller(RANK_TEAM, top->group) : 1;
  launch kernel;
  begin(&kernel, top, "topk/rank");
  define_number(&kernel, "CHOSEN", chosen != NULL);
  define_number(&kernel, "BATCH", BATCH);
  define_number(&kernel, "TEAM", team);
  pass_tensor(&kernel, chosen);
  PASS(&kernel, run);
  PASS(&kernel, batches);
  add_places(&kernel, top, sorted);
  return launch_run(&kernel, divide_up(top->task.lines * batches.value, top->group / team));
}

static clops_status merge_runs(const plan *top, const clops_tensor *runs, divisor run,
                               const clops_tensor *sorted) {
  divisor k = divisor_of(top->task.k);
  launch kernel;
  begin(&kernel, top, "topk/merge");
  pass_tensor(&kernel, runs);
  PASS(&kernel, run);
  PASS(&kernel, k);
  add_places(&kernel, top, sorted);
  return launch_run(&kernel, divide_up(top->task.lines * k.value, top->group));
}

/* Without `chosen` it sorts whole lines. */
static clops_status sort_entries(const plan *top, const clops_tensor *chosen) {
  int64_t k = top->task.k, run = affordable_run(top, k);
  if (run >= k)
    return rank_runs(top, chosen, divisor_of(k), NULL);
  clops_tensor buffers[2] = {[1] = chosen ? *chosen : (clops_tensor){0}};
  TRY(allocate_entries(top, &buffers[0]));
  if (!chosen && 2 * run < k)
    TRY(allocate_entries(top, &buffers[1]));
  TRY(rank_runs(top, chosen, divisor_of(run), &buffers[0]));
  for (int from = 0; run < k; run *= 2, from = !from)
    TRY(merge_runs(top, &buffers[from], divisor_of(run), 2 * run < k ? &buffers[!from] : NULL));
  return CLOPS_OK;
}

clops_status topk_run(op_call *call, const clops_tensor *from, int dim, bool largest,
                      const clops_tensor *values, const clops_tensor *indices) {
  if (element_count(values) == 0)
    return CLOPS_OK;
  plan top = {.call = call,
              .in = lines_along(from, dim),
              .values = lines_along(values, dim),
              .indices = lines_along(indices, dim),
              .group = group_size(call, TUNED(call, topk_group))};
  int64_t length = top.in.length;
  top.task =
      (topk_task){.lines = element_count(&top.in.starts), .length = length, .k = top.values.length};
  describe_keys(&top.task, from->dtype, largest);
  top.wide_keys = dtype_size(from->dtype) == 8 || length > INT32_MAX;
  if (affordable_run(&top, length) >= length)
    return rank_runs(&top, NULL, divisor_of(length), NULL);
  if (top.task.k == length)
    return sort_entries(&top, NULL);
  clops_tensor chosen;
  TRY(select_entries(&top, &chosen));
  return sort_entries(&top, &chosen);
}

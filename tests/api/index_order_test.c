/* The order in which terms and values reach a place that several indices name. */
#include "fixtures.h"
#include "runtime/queue/state.h"
#include "tuned_replay.h"

#include <math.h>

enum { ROWS = 200, COLUMNS = 4, ENTRIES = 1500, CROWD = 1 << 15 };

typedef struct launches {
  int segments, blocks, unordered;
} launches;

static void count_launch(const clops_profile_record *record, void *counts) {
  launches *seen = counts;
  seen->segments += strstr(record->kernel, "_segments") != NULL;
  seen->blocks += strcmp(record->kernel, "index/sum_blocks") == 0;
  seen->unordered +=
      strcmp(record->kernel, "index/add") == 0 || strcmp(record->kernel, "index/tally") == 0;
}

static clops_context *open_profiled(bool is_deterministic, const char *tuning) {
  clops_context *context =
      open_context((clops_context_options){.flags = CLOPS_CONTEXT_PROFILING, .tuning = tuning});
  ASSERT_OK(clops_context_set_deterministic(context, is_deterministic));
  ASSERT_OK(clops_profile_start(context));
  return context;
}

/* `calls` must have gone through a sort, and none through atomic sums. */
static launches close_profiled(clops_context *context, int calls) {
  launches seen = {0};
  ASSERT_OK(clops_profile_stop(context, count_launch, &seen));
  clops_context_release(context);
  ck_assert_int_eq(seen.segments, calls);
  ck_assert_int_eq(seen.unordered, 0);
  return seen;
}

/* Rows of values for random rows of a table, and what a plain loop makes of them. */
typedef struct update {
  clops_tensor table, values, index, spread; /* The last is the index for each value. */
  float sums[ROWS * COLUMNS], lasts[ROWS * COLUMNS];
} update;

/* Sizes differ so widely that another order gives other bits. */
static void draw_update(clops_context *context, update *job) {
  static int64_t index[ENTRIES];
  static float values[ENTRIES * COLUMNS];
  for (int i = 0; i < ROWS * COLUMNS; i++)
    job->sums[i] = job->lasts[i] = (float)i;
  uint32_t state = 1;
  for (int i = 0; i < ENTRIES * COLUMNS; i++) {
    state = state * 1664525 + 1013904223;
    if (i % COLUMNS == 0)
      index[i / COLUMNS] = (state >> 8) % ROWS;
    values[i] = ldexpf((float)(state >> 8) - 0x1p23F, -(int)(state >> 4 & 15));
    int64_t place = index[i / COLUMNS] * COLUMNS + i % COLUMNS;
    job->sums[place] += values[i];
    job->lasts[place] = values[i];
  }
  job->table = counting_tensor(context, CLOPS_INTS(ROWS, COLUMNS));
  job->values = tensor_holding(context, CLOPS_F32, CLOPS_INTS(ENTRIES, COLUMNS), values);
  job->index = tensor_holding(context, CLOPS_I64, CLOPS_INTS(ENTRIES), index);
  ASSERT_OK(clops_view_unsqueeze(&job->index, 1, &job->spread));
  ASSERT_OK(clops_view_expand(&job->spread, CLOPS_INTS(ENTRIES, COLUMNS), &job->spread));
}

static void release_update(update *job) {
  clops_tensor_release(&job->table);
  clops_tensor_release(&job->values);
  clops_tensor_release(&job->index);
}

static void assert_result(clops_status status, clops_tensor *out, const float *expected) {
  ASSERT_OK(status);
  assert_holds(out, expected, (size_t)clops_tensor_count(out));
  clops_tensor_release(out);
}

START_TEST(a_deterministic_context_adds_and_puts_in_the_order_of_the_indices) {
  clops_context *context = open_profiled(true, NULL);
  static update job;
  draw_update(context, &job);
  const clops_tensor *table = &job.table, *values = &job.values;
  clops_tensor out = {0};
  assert_result(clops_index_add(context, table, 0, &job.index, values, clops_int(1), &out), &out,
                job.sums);
  assert_result(clops_scatter_add(context, table, 0, &job.spread, values, &out), &out, job.sums);
  assert_result(clops_index_copy(context, table, 0, &job.index, values, &out), &out, job.lasts);
  assert_result(clops_scatter(context, table, 0, &job.spread, values, &out), &out, job.lasts);
  assert_result(
      clops_index_put(context, table, (clops_tensors){&job.index, 1}, values, false, &out), &out,
      job.lasts);
  release_update(&job);
  close_profiled(context, 5);
}
END_TEST

START_TEST(index_put_accumulates_in_that_order_by_default) {
  clops_context *context = open_profiled(false, NULL);
  static update job;
  draw_update(context, &job);
  ASSERT_OK(
      clops_index_put_(context, &job.table, (clops_tensors){&job.index, 1}, &job.values, true));
  assert_holds(&job.table, job.sums, COUNT_OF(job.sums));
  release_update(&job);
  close_profiled(context, 1);
}
END_TEST

/* One after another, each 1 would be lost beside 2^24. */
START_TEST(a_crowded_place_is_added_up_in_blocks) {
  clops_context *context = open_profiled(false, NULL);
  clops_tensor table = tensor_holding(context, CLOPS_F32, CLOPS_INTS(2), (float[]){5, 0x1p24F});
  clops_tensor one = tensor_holding(context, CLOPS_F32, CLOPS_NO_INTS, (float[]){1});
  clops_tensor index = tensor_holding(context, CLOPS_I64, CLOPS_INTS(1), (int64_t[]){1});
  index.shape[0] = CROWD, index.stride[0] = 0;
  ASSERT_OK(clops_index_put_(context, &table, (clops_tensors){&index, 1}, &one, true));
  ASSERT_HOLDS(&table, 5, 0x1p24F + CROWD);
  clops_tensor_release(&table);
  clops_tensor_release(&one);
  clops_tensor_release(&index);
  ck_assert_int_eq(close_profiled(context, 1).blocks, 1);
}
END_TEST

START_TEST(every_operator_that_could_race_sorts_and_is_right) {
  case_list list = {0};
  read_cases(&list, TESTDATA "/deterministic.tsv");
  clops_context *context = open_profiled(true, "as_gpu=1");
  replay_rows(context, "deterministic", TESTDATA "/deterministic.tsv", 0, list.count);
  close_profiled(context, (int)list.count);
  case_list_free(&list);
}
END_TEST

START_TEST(f64_sums_sort_on_a_device_without_64_bit_atomics) {
  SKIP_UNLESS(test_context()->device.info.features & CLOPS_FEATURE_FP64, "the device has no f64");
  clops_context *context = open_profiled(false, NULL);
  context->device.has_64_bit_atomics = false;
  double sums[] = {1, 0x1p-40};
  clops_tensor table = tensor_holding(context, CLOPS_F64, CLOPS_INTS(2), sums), out = {0};
  clops_tensor index = tensor_holding(context, CLOPS_I64, CLOPS_INTS(2), (int64_t[]){0, 0});
  ASSERT_OK(clops_scatter_add(context, &table, 0, &index, &table, &out));
  ASSERT_OK(clops_tensor_download(&out, sums, sizeof sums));
  ck_assert(sums[0] == 2 + 0x1p-40 && sums[1] == 0x1p-40);
  clops_tensor_release(&table);
  clops_tensor_release(&index);
  clops_tensor_release(&out);
  close_profiled(context, 1);
}
END_TEST

SUITE(index_order, f64_sums_sort_on_a_device_without_64_bit_atomics,
      a_deterministic_context_adds_and_puts_in_the_order_of_the_indices,
      index_put_accumulates_in_that_order_by_default, a_crowded_place_is_added_up_in_blocks,
      every_operator_that_could_race_sorts_and_is_right)

/*
 * Tiny cases that between them launch every kernel, for runtimes too slow for the other suites.
 * A row's middle column is the tuning that sends so small a case down a large one's path.
 */
#include "case_files.h"
#include "graphs.h"
#include "random_program.h"
#include "runtime/compile/source.h"
#include "runtime/queue/state.h"
#include "runtime/tuning/tuning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The profile's visitor. `launched` has a flag for each of kernel_files. */
static void tick_off(const clops_profile_record *record, void *launched) {
  size_t length = strlen(record->kernel);
  for (size_t i = 0; kernel_files[i].path; i++)
    if (strncmp(kernel_files[i].path, record->kernel, length) == 0 &&
        strcmp(kernel_files[i].path + length, ".cl") == 0)
      ((bool *)launched)[i] = true;
}

static void replay_with(const char *shapes, bool *launched, case_tally *tally) {
  clops_context_options options = {.size = sizeof options, .flags = CLOPS_CONTEXT_PROFILING};
  clops_context *context = NULL;
  ASSERT_OK(clops_context_create(&options, &context));
  ASSERT_OK(tuning_apply(&context->device, shapes)); /* On top of CLOPS_TUNING. */
  printf("Device: %s, %s\n", context->device.info.name, shapes);
  harness *tools = harness_create(context);
  const device untuned = context->device;
  case_list list = {0};
  read_cases(&list, TESTDATA "/kernels.tsv");
  ASSERT_OK(clops_profile_start(context));
  for (test_case *row = list.cases; row < list.cases + list.count; row++) {
    const clops_operator *op = bind_row(row, tally);
    if (!op)
      continue;
    context->device = untuned;
    ASSERT_OK(tuning_apply(&context->device, row->uses->model));
    check_options whole = {.budget = TEST_BUDGET};
    check_outcome outcome = check_case(tools, op, &row->arguments, &whole);
    count_outcome(tally, row, shapes, &outcome);
  }
  context->device = untuned; /* Only graphs launch rows/fused. The second streams its rows. */
  assert_chain_is_right(context, chain_named("layer_norm_gradients"), (const int64_t[]){2, 3, 12},
                        CLOPS_BF16);
  assert_chain_is_right(context, chain_named("masked_softmax"), (const int64_t[]){1, 3, 259},
                        CLOPS_F16);
  assert_program_is_right(context, 4, 8);
  ASSERT_OK(clops_profile_stop(context, tick_off, launched));
  case_list_free(&list);
  harness_free(tools);
  clops_context_release(context);
}

/* Whether a file holds a kernel that the device can be given. */
static bool must_launch(const embedded_file *file) {
  if (strcmp(file->path, "gemm/persistent.cl") == 0) /* No plan takes it with less. */
    return test_context()->device.info.local_memory >= 48 << 10;
  if (strstr(file->path, "attention/persistent_"))
    return test_context()->device.info.local_memory >= 192 << 10;
  return strstr(file->text, "\nKERNEL ") || strstr(file->text, "\nTILE_KERNEL ");
}

START_TEST(every_kernel_is_launched_and_right) {
  size_t files = 0, missed = 0;
  while (kernel_files[files].path)
    files++;
  bool *launched = allocate(files, sizeof *launched);
  case_tally tally = {0};
  replay_with("as_gpu=0,compute_units=2", launched, &tally);
  replay_with("as_gpu=1,compute_units=4", launched, &tally);
  for (size_t i = 0; i < files; i++)
    if (!launched[i] && must_launch(&kernel_files[i])) {
      printf("No case of testdata/kernels.tsv launches cl/%s\n", kernel_files[i].path);
      missed++;
    }
  free(launched);
  assert_all_passed("kernels", &tally);
  ck_assert_msg(missed == 0, "%zu kernels were not launched", missed);
}
END_TEST

SUITE(kernels, every_kernel_is_launched_and_right)

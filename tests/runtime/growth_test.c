/*
 * What must not grow with a size: the programs that a GPU needs, and the work of a write by index.
 * In the cases of testdata/growth, N stands for that size and 64N for a multiple of it. The mock
 * driver compiles nothing.
 */
#include "case_files.h"
#include "fixtures.h"
#include "mock.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

enum { HANDFUL = 10, LARGEST_SIZE = 1024, TOKENS = 200, MOST_AFTER_TWO_TOKENS = 3 };

/* A line has an operator, perhaps a limit other than a handful, and the arguments. */
typedef struct growing_case {
  char op[64], args[512];
  uint64_t limit;
} growing_case;

typedef struct growing_cases {
  growing_case of[256];
  size_t count;
} growing_cases;

static void read_growing(growing_cases *cases, const char *path) {
  FILE *file = fopen(path, "r");
  ck_assert_msg(file, "cannot read %s", path);
  char line[sizeof cases->of->args];
  for (cases->count = 0; fgets(line, sizeof line, file); cases->count++) {
    char *tab = strchr(line, '\t'), *end = strchr(line, '\n');
    ck_assert_msg(tab && end && cases->count < COUNT_OF(cases->of), "%s: %s", path, line);
    *end = 0;
    growing_case *row = &cases->of[cases->count];
    snprintf(row->op, sizeof row->op, "%.*s", (int)(tab - line), line);
    snprintf(row->args, sizeof row->args, "%s", strrchr(line, '\t') + 1);
    row->limit = isdigit((unsigned char)tab[1]) ? strtoull(tab + 1, NULL, 10) : HANDFUL;
  }
  ck_assert_int_eq(fclose(file), 0);
  ck_assert_uint_gt(cases->count, 0);
}

/* The caller frees the text. */
static char *with_size(const char *args, long size) {
  text_buffer text = {0};
  for (const char *at = args; *at; at++) {
    size_t digits = strspn(at, "0123456789");
    if (at[digits] == 'N' && !isalpha((unsigned char)at[digits + 1])) {
      text_printf(&text, "%ld", size * (digits ? strtol(at, NULL, 10) : 1));
      at += digits;
    } else {
      text_append(&text, at, 1);
    }
  }
  return text.data;
}

static void submit_case(clops_context *context, const growing_case *row, long size, bool runs) {
  const clops_operator *op = operator_named(row->op);
  char *text = with_size(row->args, size);
  case_arguments arguments;
  case_call call;
  problem why;
  if (!case_arguments_parse(text, &arguments, &why) || !case_arguments_bind(&arguments, op, &why))
    ck_abort_msg("%s %s: %s", row->op, text, why.text);
  case_call_make(&arguments, &call);
  for (clops_tensor *each = call.tensors; runs && each < call.tensors + call.tensor_count; each++)
    if (each->dtype != CLOPS_NO_DTYPE)
      ASSERT_OK(clops_buffer_create(context, case_storage_bytes(each), &each->buffer));
  if (runs ? case_call_run(&call, context, op)
           : clops_prepare(context, op, call.values, call.count, NULL))
    ck_abort_msg("%s: %s", text, clops_last_error());
  case_call_free(&call);
  case_arguments_free(&arguments);
  free(text);
}

/* The programs of self-tests and of CLBlast do not depend on any size. */
static clops_context *open_gpu(void) {
  return open_context((clops_context_options){
      .flags = CLOPS_CONTEXT_NO_DISK_CACHE,
      .tuning = ON_ONE_THREAD ",as_gpu=1,compute_units=132,skip_proofs=1,gemm_clblast=0"});
}

START_TEST(a_growing_size_needs_few_programs) {
  static growing_cases cases;
  read_growing(&cases, TESTDATA "/growth/sizes.tsv");
  int failed = 0;
  for (const growing_case *row = cases.of; row < cases.of + cases.count; row++) {
    clops_context *context = open_gpu();
    for (long size = 1; size <= LARGEST_SIZE; size++)
      submit_case(context, row, size, false);
    uint64_t built = statistics_of(context).programs_built;
    if (built > row->limit)
      printf("%s %s\n  needs %d programs, over %d\n", row->op, row->args, (int)built,
             (int)row->limit);
    failed += built > row->limit;
    clops_context_release(context);
  }
  ck_assert_int_eq(failed, 0);
}
END_TEST

static void find_growing_case(const char *path, case_tally *tally) {
  static growing_cases cases;
  read_growing(&cases, TESTDATA "/growth/sizes.tsv");
  case_list family = {0};
  read_cases(&family, path);
  bool is_found = false;
  for (size_t i = 0; i < family.count; i++)
    for (size_t k = 0; k < cases.count; k++)
      is_found |= strcmp(family.cases[i].op, cases.of[k].op) == 0;
  if (!is_found)
    printf("No operator of %s is in testdata/growth/sizes.tsv.\n", path);
  *(is_found ? &tally->passed : &tally->failed) += 1;
  case_list_free(&family);
}

START_TEST(every_family_has_a_growing_case) {
  case_tally tally = {0};
  for_each_family("answers", find_growing_case, &tally);
  assert_all_passed("families", &tally);
}
END_TEST

/* Returns the programs that were built so far. */
static uint64_t generate(clops_context *context, const growing_cases *step, long from, long to) {
  for (long length = from; length < to; length++)
    for (size_t i = 0; i < step->count; i++)
      submit_case(context, &step->of[i], length, false);
  return statistics_of(context).programs_built;
}

START_TEST(generating_text_builds_little_after_two_tokens) {
  static growing_cases step;
  read_growing(&step, TESTDATA "/growth/generation.tsv");
  const long prompts[] = {2, 7, 24, 100, 250, 501, 600, 800};
  for (const long *prompt = prompts; prompt < prompts + COUNT_OF(prompts); prompt++) {
    clops_context *context = open_gpu();
    uint64_t at_first = generate(context, &step, *prompt, *prompt + 2);
    uint64_t later = generate(context, &step, *prompt + 2, *prompt + TOKENS) - at_first;
    ck_assert_uint_gt(at_first, 0);
    ck_assert_msg(later <= MOST_AFTER_TWO_TOKENS, "%d programs after a prompt of %ld tokens",
                  (int)later, *prompt);
    clops_context_release(context);
  }
}
END_TEST

static uint64_t launches_at(clops_context *context, const growing_case *row, long size) {
  mock_take_launches();
  submit_case(context, row, size, true);
  return mock_take_launches();
}

/* A pass over the table would change the number of groups. */
START_TEST(a_write_by_index_launches_the_same_for_a_larger_table) {
  static growing_cases cases;
  read_growing(&cases, TESTDATA "/growth/in-place.tsv");
  clops_context *context = open_gpu();
  for (int is_deterministic = 0; is_deterministic < 2; is_deterministic++) {
    ASSERT_OK(clops_context_set_deterministic(context, is_deterministic));
    for (const growing_case *row = cases.of; row < cases.of + cases.count; row++)
      ck_assert_msg(launches_at(context, row, 1) == launches_at(context, row, 3), "%s %s", row->op,
                    row->args);
  }
  const growing_case copying = {.op = "aten.index_fill.int_Scalar",
                                .args = "((T([65536N], f16), 0, T([3], i64), 1), {})"};
  ck_assert(launches_at(context, &copying, 1) != launches_at(context, &copying, 3));
  clops_context_release(context);
}
END_TEST

SUITE(growth, a_write_by_index_launches_the_same_for_a_larger_table,
      a_growing_size_needs_few_programs, every_family_has_a_growing_case,
      generating_text_builds_little_after_two_tokens)

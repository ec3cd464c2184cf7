/* Spoils each argument and result of every operator's answer cases, in each way that is refused. */
#include "case_files.h"
#include "fixtures.h"

#include <stdlib.h>

typedef enum flaw {
  PAST_THE_END,
  NO_BUFFER,
  FOREIGN_BUFFER,
  NEGATIVE_OFFSET,
  HUGE_OFFSET,
  NEGATIVE_SIZE,
  NEGATIVE_STRIDE,
  HUGE_COUNT,
  HUGE_SPAN,
  NEGATIVE_RANK,
  HUGE_RANK,
  UNKNOWN_DTYPE,
  FLAW_COUNT
} flaw;

static clops_context *context, *stranger;
static clops_buffer *result_memory, *foreign_memory;
enum { MEMORY_BYTES = 1 << 20, MOST_SLOTS = 64 };

/* Returns words that the refusal must have. */
static const char *spoil(clops_tensor *tensor, flaw which) {
  if (which >= NEGATIVE_SIZE || clops_tensor_count(tensor) == 0)
    *tensor = (clops_tensor){tensor->buffer, 0, tensor->dtype, 2, {2, 2}, {2, 1}};
  int64_t beyond = (int64_t)(MEMORY_BYTES - case_storage_bytes(tensor));
  switch (which) {
  case PAST_THE_END:
    tensor->offset += beyond / (int64_t)clops_dtype_size(tensor->dtype) + 1;
    return "of a buffer of";
  case NO_BUFFER: tensor->buffer = NULL; return "no buffer";
  case FOREIGN_BUFFER: tensor->buffer = foreign_memory; return "another context";
  case NEGATIVE_OFFSET: tensor->offset = -1; return "negative offset";
  case HUGE_OFFSET: tensor->offset = INT64_MAX; return "too large";
  case NEGATIVE_SIZE: tensor->shape[1] = -2; return "negative size";
  case NEGATIVE_STRIDE: tensor->stride[0] = -2; return "negative stride";
  case HUGE_COUNT: /* The count wraps to 0, and all elements lie in one place. */
    tensor->shape[0] = tensor->shape[1] = INT64_C(1) << 32;
    tensor->stride[0] = tensor->stride[1] = 0;
    return "too large";
  case HUGE_SPAN: tensor->shape[0] = 5, tensor->stride[0] = INT64_C(1) << 62; return "too large";
  case NEGATIVE_RANK: tensor->rank = -1; return "rank -1";
  case HUGE_RANK: tensor->rank = CLOPS_MAX_RANK + 1; return "rank 9";
  default: tensor->dtype = (clops_dtype)99; return "unknown dtype";
  }
}

typedef struct attempt {
  const test_case *row;
  const clops_operator *op;
  case_call call;
  clops_tensor slots[MOST_SLOTS];
  case_tally *tally;
} attempt;

static void expect_refusal(attempt *trial, const char *name, const char *words) {
  clops_tensor slots[MOST_SLOTS];
  memcpy(slots, trial->slots, sizeof slots);
  clops_statistics before = statistics_of(context);
  clops_status status = clops_call(context, trial->op, trial->call.values, trial->call.count,
                                   &(clops_results){slots, MOST_SLOTS, 0});
  const char *message = status == CLOPS_OK ? "it was accepted" : clops_last_error();
  clops_statistics after = statistics_of(context);
  if (status != CLOPS_ERROR_ARGUMENT || !starts_with(message, trial->row->op) ||
      !strstr(message, name) || !strstr(message, words))
    count_failure(trial->tally, trial->row, words, message);
  /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): it has no padding. */
  else if (memcmp(slots, trial->slots, sizeof slots) != 0 || after.launches != before.launches ||
           after.bytes_in_use != before.bytes_in_use)
    count_failure(trial->tally, trial->row, message, "the refused call left a trace");
  else
    trial->tally->passed++;
}

static void try_each_flaw(attempt *trial, const char *name, clops_tensor *tensor) {
  clops_tensor sound = *tensor;
  for (flaw which = 0; which < FLAW_COUNT && sound.dtype != CLOPS_NO_DTYPE; which++) {
    expect_refusal(trial, name, spoil(tensor, which));
    *tensor = sound;
  }
}

/* Whatever a query for shapes refuses, a real call must refuse before it does anything. */
static void expect_as_queried(attempt *trial) {
  clops_tensor slots[MOST_SLOTS] = {0};
  if (clops_call(NULL, trial->op, trial->call.values, trial->call.count,
                 &(clops_results){slots, MOST_SLOTS, 0}) == CLOPS_ERROR_ARGUMENT)
    expect_refusal(trial, "", "");
}

static void try_other_ranks_and_dtypes(attempt *trial, clops_tensor *tensor) {
  clops_tensor sound = *tensor;
  for (clops_dtype dtype = CLOPS_NO_DTYPE; dtype <= CLOPS_F8_E5M2; dtype++) {
    tensor->dtype = dtype;
    expect_as_queried(trial);
  }
  *tensor = sound;
  for (int rank = 0; rank <= CLOPS_MAX_RANK; rank++) {
    tensor->rank = rank;
    if (rank > sound.rank)
      tensor->shape[rank - 1] = 1;
    expect_as_queried(trial);
  }
  *tensor = sound;
}

static void try_null_pointers(attempt *trial, const clops_parameter *parameter,
                              clops_value *value) {
  clops_value sound = *value;
  for (clops_kind kind = CLOPS_KIND_STRING; kind <= CLOPS_KIND_TENSORS; kind++) {
    bool is_list = kind >= CLOPS_KIND_INTS;
    bool is_needed = kind == CLOPS_KIND_TENSOR && !(parameter->kinds >> CLOPS_KIND_NONE & 1);
    *value = (clops_value){kind, {.ints = {NULL, is_list}}};
    if (parameter->kinds >> kind & 1 && (is_list || is_needed || kind == CLOPS_KIND_STRING))
      expect_refusal(trial, parameter->name,
                     is_list     ? "without data"
                     : is_needed ? "None"
                                 : "NULL");
  }
  *value = sound;
}

static void spoil_arguments(attempt *trial) {
  clops_tensor *tensor = trial->call.tensors;
  for (size_t i = 0; i < trial->call.count; i++) {
    const clops_parameter *parameter = clops_operator_argument(trial->op, i);
    try_null_pointers(trial, parameter, &trial->call.values[i]);
    for (size_t left = trial->row->arguments.values[i].tensor_count; left > 0; left--, tensor++) {
      try_each_flaw(trial, parameter->name, tensor);
      try_other_ranks_and_dtypes(trial, tensor);
    }
  }
}

static void spoil_results(attempt *trial, const clops_results *layouts) {
  const clops_parameter *result = clops_operator_result(trial->op, 0);
  for (size_t i = 0; result && i < layouts->count; i++) {
    const clops_parameter *own = clops_operator_result(trial->op, i);
    result = own ? own : result; /* The last, a list, goes on. */
    if (layouts->slots[i].dtype == CLOPS_NO_DTYPE)
      continue;
    clops_tensor *slot = &trial->slots[i], sound = layouts->slots[i];
    sound.buffer = result_memory;
    *slot = sound;
    try_each_flaw(trial, result->name, slot);
    bool is_view = result->flags & CLOPS_PARAMETER_VIEW;
    slot->dtype = sound.dtype == CLOPS_I8 ? CLOPS_U8 : CLOPS_I8;
    expect_refusal(trial, "", is_view ? "empty slot" : "but must be");
    *slot = sound;
    slot->rank = sound.rank == 0;
    slot->shape[0] = 1;
    expect_refusal(trial, "", is_view ? "empty slot" : "but must have");
    *slot = (clops_tensor){0};
  }
}

/* Returns whether the case is valid, and small enough to spoil. */
static bool try_row(test_case *row, bool spoils, case_tally *tally) {
  attempt trial = {.row = row, .op = bind_row(row, tally), .tally = tally};
  if (!trial.op)
    return false;
  case_call_make(&row->arguments, &trial.call);
  clops_status status = case_call_run(&trial.call, NULL, trial.op);
  bool fits = trial.call.results.count <= MOST_SLOTS && trial.call.tensor_count <= MOST_SLOTS;
  for (size_t i = 0; fits && i < trial.call.tensor_count; i++) {
    fits = case_storage_bytes(&trial.call.tensors[i]) <= MEMORY_BYTES / 16;
    ASSERT_OK(clops_buffer_create(context, MEMORY_BYTES, &trial.call.tensors[i].buffer));
  }
  bool is_valid = fits && status != CLOPS_ERROR_ARGUMENT;
  if (fits && !is_valid)
    expect_refusal(&trial, "", "");
  if (is_valid && spoils)
    spoil_arguments(&trial);
  if (is_valid && spoils && status == CLOPS_OK)
    spoil_results(&trial, &trial.call.results);
  case_call_free(&trial.call);
  return is_valid;
}

START_TEST(every_operator_refuses_every_flaw) {
  context = open_context((clops_context_options){0});
  stranger = open_context((clops_context_options){0});
  ASSERT_OK(clops_buffer_create(context, MEMORY_BYTES, &result_memory));
  ASSERT_OK(clops_buffer_create(stranger, MEMORY_BYTES, &foreign_memory));
  case_list answers = {0};
  case_tally tally = {0};
  read_every_family(&answers, "answers");
  for (size_t i = 0; clops_operator_at(i); i++) {
    const char *name = clops_operator_name(clops_operator_at(i));
    size_t valid = 0;
    for (size_t row = 0; row < answers.count; row++)
      if (strcmp(answers.cases[row].op, name) == 0)
        valid += try_row(&answers.cases[row], valid < 3, &tally);
    ck_assert_msg(valid > 0, "%s has no valid case to spoil", name);
  }
  case_list_free(&answers);
  clops_buffer_release(result_memory);
  clops_buffer_release(foreign_memory);
  clops_context_release(stranger);
  clops_context_release(context);
  assert_all_passed("refusals", &tally);
}
END_TEST

START_TEST(views_and_transfers_refuse_every_flaw) {
  float data[4] = {0};
  for (flaw which = PAST_THE_END; which < FLAW_COUNT; which++) {
    clops_tensor sound = counting_tensor(test_context(), CLOPS_INTS(2, 2)), bad = sound, view = {0};
    const char *words = which == FOREIGN_BUFFER ? NULL : spoil(&bad, which);
    if (words) { /* A transfer has no context but its tensor's. */
      ASSERT_REFUSED(clops_tensor_upload(&bad, data, sizeof data), words);
      ASSERT_REFUSED(clops_tensor_download(&bad, data, sizeof data), words);
    }
    if (which > FOREIGN_BUFFER) { /* Views do not look at the buffer. */
      ASSERT_REFUSED(clops_view_reshape(&bad, CLOPS_INTS(-1), &view), words);
      ASSERT_REFUSED(clops_view_permute(&bad, CLOPS_INTS(1, 0), &view), words);
      ASSERT_REFUSED(clops_view_transpose(&bad, 0, 1, &view), words);
      ASSERT_REFUSED(clops_view_slice(&bad, 0, 0, 1, 1, &view), words);
      ASSERT_REFUSED(clops_view_select(&bad, 0, 0, &view), words);
      ASSERT_REFUSED(clops_view_unsqueeze(&bad, 0, &view), words);
      ASSERT_REFUSED(clops_view_expand(&bad, CLOPS_INTS(-1, -1), &view), words);
      ck_assert_int_eq(clops_tensor_count(&bad), 0);
    }
    clops_tensor_release(&sound);
  }
}
END_TEST

SUITE(refusals, every_operator_refuses_every_flaw, views_and_transfers_refuse_every_flaw)

/* Takes the cases of a run through a command, and records what became of each. */
#include "cli/progress.h"
#include "cli/summary.h"

#include <stdlib.h>

/* A run of so few cases lists them all. */
enum { FEW_CASES = 20 };

void record_failure(case_record *record, clops_status status) {
  record->status = status == CLOPS_ERROR_UNSUPPORTED ? RECORD_UNSUPPORTED : RECORD_ERROR;
  problem_set(&record->why, "%s", clops_last_error());
}

bool make_ready(const test_case *source, uint64_t max_bytes, ready_case *ready,
                case_record *record) {
  *ready = (ready_case){.source = source};
  clops_status status = clops_operator_find(source->op, &ready->op);
  if (status != CLOPS_OK) {
    record_failure(record, status);
    return false;
  }
  case_arguments_copy(&source->arguments, &ready->bound);
  if (!case_arguments_bind(&ready->bound, ready->op, &record->why)) {
    record->status = RECORD_ERROR;
    case_arguments_free(&ready->bound);
    return false;
  }
  ready->shrunk = max_bytes && case_arguments_shrink(&ready->bound, ready->op, max_bytes);
  return true;
}

static cJSON *describe_case(const test_case *source) {
  cJSON *json = cJSON_CreateObject();
  cJSON_AddStringToObject(json, "op", source->op);
  cJSON_AddStringToObject(json, "args", source->args);
  cJSON *models = cJSON_AddObjectToObject(json, "models");
  for (size_t i = 0; i < source->use_count; i++)
    if (*source->uses[i].model)
      cJSON_AddNumberToObject(models, source->uses[i].model, (double)source->uses[i].count);
  return json;
}

static void describe_result(const cli_run *run, const case_record *record) {
  cJSON_AddStringToObject(record->fields, "status", record_status_name(record->status));
  if (record->status != RECORD_PASS) {
    cJSON_AddStringToObject(record->fields, "message", record->why.text);
  } else if (run->is_timed) {
    cJSON_AddNumberToObject(record->fields, "us", record->us);
    cJSON_AddNumberToObject(record->fields, "bytes", record->bytes);
    cJSON_AddNumberToObject(record->fields, "flops", record->flops);
    cJSON_AddNumberToObject(record->fields, "of_limit", record->of_limit);
  }
}

case_record run_case(cli_run *run, const test_case *source, case_runner *runner, void *user) {
  case_record record = {.fields = describe_case(source)};
  cJSON_AddItemToArray(cJSON_GetObjectItem(run->report, "cases"), record.fields);
  ready_case ready;
  if (make_ready(source, run->options->max_bytes, &ready, &record)) {
    record.shrunk = ready.shrunk;
    if (ready.shrunk) {
      char *text = case_arguments_text(&ready.bound);
      cJSON_AddStringToObject(record.fields, "shrunk", text);
      free(text);
    }
    runner(run, &ready, &record, user);
    case_arguments_free(&ready.bound);
  }
  describe_result(run, &record);
  run->all_passed &= record.status == RECORD_PASS;
  return record;
}

/* The summary says all there is to say about an operator that is missing. */
static bool deserves_line(const cli_run *run, const test_case *source, const case_record *record) {
  const clops_operator *op;
  return run->options->verbose || run->cases.count <= FEW_CASES ||
         (record->status != RECORD_PASS && clops_operator_find(source->op, &op) == CLOPS_OK);
}

int run_cases(cli_run *run, case_runner *runner, void *user) {
  case_record *records = allocate(run->cases.count, sizeof *records);
  progress bar = progress_start(run->cases.count);
  for (size_t i = 0; i < run->cases.count; i++) {
    const test_case *source = &run->cases.cases[i];
    progress_show(&bar, i, source->op);
    records[i] = run_case(run, source, runner, user);
    if (deserves_line(run, source, &records[i])) {
      progress_clear(&bar);
      print_record(run->notes, source, &records[i]);
    }
  }
  progress_clear(&bar);
  print_summary(run, records, progress_seconds(&bar));
  free(records);
  return run_finish(run);
}

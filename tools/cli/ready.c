/* A case that is ready to run. */
#include "cli/ready.h"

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

void dry_run_ready_case(clops_context *context, const ready_case *ready, dry_run *function) {
  case_call call;
  case_call_make(&ready->bound, &call);
  (void)function(context, ready->op, call.values, call.count, NULL);
  case_call_free(&call);
}

check_outcome check_ready_case(harness *tools, const ready_case *ready) {
  /* Some tens of milliseconds of one core. docs/checking.md says what this covers. */
  check_options options = {.budget = {.reads = 1 << 21, .values = 1 << 15}};
  return check_case(tools, ready->op, &ready->bound, &options);
}

/* What became of one case. */
#include "cli/record.h"

const char *record_status_name(record_status status) {
  static const char *const names[] = {"pass", "fail", "unsupported", "error"};
  return names[status];
}

void record_failure(case_record *record, clops_status status) {
  record->status = status == CLOPS_ERROR_UNSUPPORTED ? RECORD_UNSUPPORTED : RECORD_ERROR;
  problem_set(&record->why, "%s", clops_last_error());
}

void record_outcome(case_record *record, const check_outcome *outcome) {
  switch (outcome->verdict) {
  case VERDICT_PASS: record->status = RECORD_PASS; break;
  case VERDICT_FAIL: record->status = RECORD_FAIL; break;
  case VERDICT_UNSUPPORTED: record->status = RECORD_UNSUPPORTED; break;
  default: record->status = RECORD_ERROR;
  }
  record->why = outcome->why;
}

/* One run of a case on the device, held against what its reference expects. */
#include "check/trial.h"

#include "check/inputs.h"
#include "check/inspection.h"
#include "check/layouts.h"

#include <stdlib.h>

/* A multiple of 256, so that a guarded tensor is aligned as a fresh one is. */
enum { GUARD_BYTES = 4096 };

typedef struct trial {
  const trial_plan *plan;
  const reference_call *expected;
  case_call call;
  inspection look; /* A tally for each of the call's tensors, then for each filled slot. */
  size_t filled_slots;
} trial;

check_outcome outcome_of_status(clops_status status) {
  check_outcome outcome = {.verdict = VERDICT_ERROR};
  if (status == CLOPS_ERROR_UNSUPPORTED)
    outcome.verdict = VERDICT_UNSUPPORTED;
  if (status == CLOPS_ERROR_ARGUMENT || status == CLOPS_ERROR_INDEX)
    outcome.verdict = VERDICT_REFUSED;
  problem_set(&outcome.why, "%s", clops_last_error());
  return outcome;
}

clops_status call_for_results(case_call *call, clops_context *context, const clops_operator *op) {
  clops_status status = case_call_run(call, context, op);
  if (!clops_operator_result(op, 0))
    call->results.count = 0;
  return status;
}

static bool slot_is_as_declared(const declared_result *declared, const clops_tensor *slot,
                                size_t slot_number, problem *why) {
  extents shape = extents_of(slot);
  if (slot->dtype == declared->dtype && extents_equal(&shape, &declared->shape))
    return true;
  return problem_set(why, "result %zu is %s %s, not %s %s", slot_number,
                     clops_dtype_name(slot->dtype), list_as_text(shape.size, shape.rank).text,
                     clops_dtype_name(declared->dtype),
                     list_as_text(declared->shape.size, declared->shape.rank).text);
}

bool results_are_as_declared(const reference_call *expected, const clops_results *results,
                             problem *why) {
  size_t slot = 0;
  for (size_t i = 0; i < expected->result_count; i++) {
    if (expected->results[i].kind == RESULT_WRITTEN)
      continue;
    if (slot < results->count &&
        !slot_is_as_declared(&expected->results[i], &results->slots[slot], slot, why))
      return false;
    slot++;
  }
  return slot == results->count ||
         problem_set(why, "there are %zu results, not %zu", results->count, slot);
}

static size_t slot_of(const reference_call *expected, size_t result) {
  size_t slot = 0;
  for (size_t i = 0; i < result; i++)
    slot += expected->results[i].kind != RESULT_WRITTEN;
  return slot;
}

/* The tensor on the device that holds a declared result. */
static clops_tensor *tensor_of(const trial *run, size_t result) {
  const declared_result *declared = &run->expected->results[result];
  return declared->kind == RESULT_WRITTEN
             ? &run->call.tensors[declared->tensor]
             : &run->call.results.slots[slot_of(run->expected, result)];
}

static bool is_written(const reference_call *expected, size_t tensor) {
  for (size_t i = 0; i < expected->result_count; i++)
    if (expected->results[i].kind == RESULT_WRITTEN && expected->results[i].tensor == tensor &&
        expected->results[i].dtype != CLOPS_NO_DTYPE)
      return true;
  return false;
}

static bool is_guarded_result(const trial *run, size_t result) {
  return run->filled_slots > 0 && run->expected->results[result].kind == RESULT_NEW;
}

/* A view may name an offset in its source's storage, which a guard would move. */
static size_t input_guard(const clops_operator *op) {
  const clops_parameter *result = clops_operator_result(op, 0);
  return result && result->flags & CLOPS_PARAMETER_VIEW ? 0 : GUARD_BYTES;
}

static bool fill_slots(trial *run, bool inverts_poison, problem *why) {
  const clops_results *query = run->plan->query;
  uint32_t layout_seed = run->plan->options->layout_seed;
  if (!query || query->count == 0)
    return true;
  free(run->call.results.slots);
  run->call.results =
      (clops_results){allocate(query->count, sizeof(clops_tensor)), query->count, query->count};
  run->filled_slots = query->count;
  for (size_t i = 0; i < run->expected->result_count; i++) {
    if (!is_guarded_result(run, i))
      continue;
    clops_tensor *slot = tensor_of(run, i);
    *slot = query->slots[slot_of(run->expected, i)];
    if (layout_seed)
      randomize_layout(slot, layout_seed + (uint32_t)i, false);
    uint64_t poison = poison_of(slot->dtype);
    if (!place_output(run->plan->tools, GUARD_BYTES, inverts_poison ? ~poison : poison, slot, why))
      return false;
  }
  return true;
}

static bool scan_buffers(trial *run, scan_time time, problem *why) {
  size_t inputs = run->call.tensor_count;
  for (size_t i = 0; i < inputs; i++)
    if (run->call.tensors[i].buffer && !inspection_scan(&run->look, i, &run->call.tensors[i],
                                                        is_written(run->expected, i), time, why))
      return false;
  for (size_t i = 0; i < run->expected->result_count; i++)
    if (is_guarded_result(run, i) &&
        !inspection_scan(&run->look, inputs + i, tensor_of(run, i), true, time, why))
      return false;
  return true;
}

static bool set_up(trial *run, bool inverts_poison, problem *why) {
  const reference_call *expected = run->expected;
  size_t samples = 0;
  for (size_t i = 0; i < expected->result_count; i++)
    samples += expected->results[i].expected_count;
  return inspection_begin(&run->look, run->plan->tools,
                          expected->tensor_count + expected->result_count, samples, why) &&
         place_inputs(run->plan->tools, expected, input_guard(run->plan->op), &run->call, why) &&
         fill_slots(run, inverts_poison, why) && scan_buffers(run, BEFORE_CALL, why);
}

/* Whether the results are safe to read. */
static bool results_are_in_place(const trial *run, problem *why) {
  if (run->expected->is_refused)
    return problem_set(why, "the call is accepted, but %s", run->expected->why.text);
  if (!results_are_as_declared(run->expected, &run->call.results, why))
    return false;
  for (size_t i = 0; i < run->expected->result_count; i++) {
    const declared_result *declared = &run->expected->results[i];
    if (declared->dtype == CLOPS_NO_DTYPE || extents_count(&declared->shape) == 0)
      continue;
    const clops_tensor *tensor = tensor_of(run, i);
    if (case_storage_bytes(tensor) > clops_buffer_size(tensor->buffer))
      return problem_set(why, "result %zu reaches past its buffer", slot_of(run->expected, i));
    if (declared->kind == RESULT_VIEW &&
        tensor->buffer != run->call.tensors[declared->tensor].buffer)
      return problem_set(why, "result %zu is not a view", slot_of(run->expected, i));
  }
  return true;
}

static bool gather_samples(trial *run, problem *why) {
  for (size_t i = 0; i < run->expected->result_count; i++) {
    const declared_result *declared = &run->expected->results[i];
    if (declared->expected_count > 0 &&
        !inspection_gather(&run->look, tensor_of(run, i), declared->expected,
                           declared->expected_count, why))
      return false;
  }
  return true;
}

static bool nothing_else_changed(const trial *run, problem *why) {
  size_t inputs = run->call.tensor_count;
  for (size_t i = 0; i < inputs; i++)
    if (inspection_tally(&run->look, i).checksum != 0)
      return problem_set(why,
                         is_written(run->expected, i) ? "a guard or a gap of %s was written"
                                                      : "the input %s was changed",
                         reference_tensor_name(run->expected, i));
  for (size_t i = 0; i < run->expected->result_count; i++)
    if (inspection_tally(&run->look, inputs + i).checksum != 0)
      return problem_set(why, "a guard or a gap of result %zu was written",
                         slot_of(run->expected, i));
  return true;
}

static bool samples_are_right(const trial *run, problem *why) {
  size_t sample = 0;
  for (size_t i = 0; i < run->expected->result_count; i++) {
    const declared_result *declared = &run->expected->results[i];
    for (size_t j = 0; j < declared->expected_count; j++) {
      number got = inspection_sample(&run->look, sample++, declared->dtype);
      if (expectation_is_met(&declared->expected[j], got, declared->dtype, &declared->shape, why))
        continue;
      if (declared->kind == RESULT_WRITTEN)
        return problem_set(why, "%s: %s", reference_tensor_name(run->expected, declared->tensor),
                           why->text);
      return problem_set(why, "result %zu: %s", slot_of(run->expected, i), why->text);
    }
  }
  return true;
}

static bool judge_accepts(const trial *run, problem *why) {
  const reference_call *expected = run->expected;
  if (!expected->reference->judge)
    return true;
  host_tensor *results = allocate(expected->result_count, sizeof *results);
  clops_status status = CLOPS_OK;
  for (size_t i = 0; i < expected->result_count && !status; i++) {
    clops_dtype dtype = expected->results[i].dtype;
    if (dtype == CLOPS_NO_DTYPE)
      continue;
    host_tensor_create_stored(&results[i], dtype, expected->results[i].shape);
    status = clops_tensor_download(tensor_of(run, i), results[i].storage,
                                   (size_t)results[i].count * clops_dtype_size(dtype));
  }
  harness_note_status(run->plan->tools, status);
  bool accepts = status ? problem_set(why, "%s", clops_last_error())
                        : expected->reference->judge(run->plan->reference, results, why);
  for (size_t i = 0; i < expected->result_count; i++)
    host_tensor_free(&results[i]);
  free(results);
  return accepts;
}

static check_outcome call_and_inspect(trial *run) {
  const trial_plan *plan = run->plan;
  clops_status status = call_for_results(&run->call, harness_context(plan->tools), plan->op);
  harness_note_status(plan->tools, status);
  if (status)
    return outcome_of_status(status);
  if (plan->options->after_call)
    plan->options->after_call(&run->call, plan->options->user);

  check_outcome outcome = {.verdict = VERDICT_FAIL, .is_complete = run->expected->is_complete};
  problem *why = &outcome.why;
  bool is_readable = results_are_in_place(run, why);
  if (is_readable && !(scan_buffers(run, AFTER_CALL, why) && gather_samples(run, why)))
    outcome.verdict = VERDICT_ERROR;
  status = inspection_read(&run->look);
  if (status)
    return outcome_of_status(status);
  if (is_readable && outcome.verdict != VERDICT_ERROR && nothing_else_changed(run, why) &&
      samples_are_right(run, why) && judge_accepts(run, why))
    outcome.verdict = VERDICT_PASS;
  outcome.values_compared = run->look.sample_count;
  return outcome;
}

check_outcome run_trial(const trial_plan *plan, bool inverts_poison, uint64_t *poisoned) {
  trial run = {.plan = plan, .expected = plan->reference};
  check_outcome outcome = {.verdict = VERDICT_ERROR};
  case_call_make(plan->reference->bound, &run.call);
  if (set_up(&run, inverts_poison, &outcome.why))
    outcome = call_and_inspect(&run);
  *poisoned = 0;
  for (size_t i = 0; i < run.expected->result_count && outcome.verdict == VERDICT_PASS; i++)
    if (run.expected->results[i].values != VALUES_UNDEFINED)
      *poisoned += inspection_tally(&run.look, run.call.tensor_count + i).poisoned;
  inspection_end(&run.look);
  case_call_free(&run.call);
  return outcome;
}

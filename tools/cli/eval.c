/* `clops eval`: runs each case in order, and prints its outputs as a line of JSON. */
#include "check/inputs.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/runner.h"
#include "reference/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Numbers are written here, since cJSON holds them as doubles and would round large integers. */
static void write_real(text_buffer *text, double value, clops_dtype dtype) {
  if (isfinite(value))
    text_real(text, value, dtype == CLOPS_F64 ? DBL_DECIMAL_DIG : FLT_DECIMAL_DIG);
  else
    text_printf(text, "\"%s\"", isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
}

static void write_element(text_buffer *text, clops_dtype dtype, const void *element) {
  number value = number_load(dtype, element);
  if (holds_integers(dtype)) {
    text_printf(text, "%" PRId64, value.integer);
  } else if (holds_floats(dtype)) {
    write_real(text, value.real, dtype);
  } else {
    text_printf(text, "[");
    write_real(text, value.real, part_dtype(dtype));
    text_printf(text, ",");
    write_real(text, value.imaginary, part_dtype(dtype));
    text_printf(text, "]");
  }
}

static void write_sizes(text_buffer *text, const char *name, const int64_t *sizes, int32_t rank) {
  text_printf(text, ",\"%s\":[", name);
  for (int32_t d = 0; d < rank; d++)
    text_printf(text, "%s%" PRId64, d ? "," : "", sizes[d]);
  text_printf(text, "]");
}

static clops_status write_tensor(text_buffer *text, const clops_tensor *tensor) {
  if (tensor->dtype == CLOPS_NO_DTYPE) {
    text_printf(text, "null");
    return CLOPS_OK;
  }
  size_t count = (size_t)clops_tensor_count(tensor), size = clops_dtype_size(tensor->dtype);
  unsigned char *elements = allocate(count, size);
  clops_status status = clops_tensor_download(tensor, elements, count * size);
  text_printf(text, "{\"dtype\":\"%s\"", clops_dtype_name(tensor->dtype));
  write_sizes(text, "shape", tensor->shape, tensor->rank);
  write_sizes(text, "stride", tensor->stride, tensor->rank);
  text_printf(text, ",\"data\":[");
  for (size_t i = 0; status == CLOPS_OK && i < count; i++) {
    text_append(text, ",", i > 0);
    write_element(text, tensor->dtype, elements + i * size);
  }
  text_printf(text, "]}");
  free(elements);
  return status;
}

static clops_status record_outputs(const clops_tensor *outputs, size_t count, case_record *record) {
  text_buffer text = {0};
  clops_status status = CLOPS_OK;
  text_printf(&text, "[");
  for (size_t i = 0; status == CLOPS_OK && i < count; i++) {
    text_append(&text, ",", i > 0);
    status = write_tensor(&text, &outputs[i]);
  }
  text_printf(&text, "]");
  if (status == CLOPS_OK)
    cJSON_AddRawToObject(record->fields, "outputs", text.data);
  free(text.data);
  return status;
}

/* The argument that an in-place operator returns, else NULL. */
static const clops_tensor *in_place_result(const clops_operator *op, const clops_value *values) {
  for (size_t i = 0; clops_operator_argument(op, i); i++)
    if (clops_operator_argument(op, i)->flags & CLOPS_PARAMETER_IN_PLACE)
      return values[i].as.tensor;
  return NULL;
}

static clops_status call_and_record(clops_context *context, const clops_operator *op,
                                    case_call *call, case_record *record) {
  clops_status status = case_call_run(call, context, op);
  if (status == CLOPS_OK)
    status = clops_synchronize(context);
  if (status != CLOPS_OK)
    return status;
  const clops_tensor *self = in_place_result(op, call->values);
  return self ? record_outputs(self, 1, record)
              : record_outputs(call->results.slots, call->results.count, record);
}

static void evaluate(cli_run *run, const ready_case *ready, case_record *record, void *tools) {
  case_call call;
  case_call_make(&ready->bound, &call);
  if (fill_inputs(tools, ready->op, &ready->bound, &call, &record->why)) {
    clops_status status = call_and_record(run->context, ready->op, &call, record);
    if (status != CLOPS_OK)
      record_failure(record, status);
  } else {
    record->status = RECORD_ERROR;
  }
  case_call_free(&call);
}

static void print_line(const test_case *source, const case_record *record) {
  cJSON *line = cJSON_CreateObject();
  cJSON_AddStringToObject(line, "op", source->op);
  if (record->status == RECORD_PASS)
    cJSON_AddItemReferenceToObject(line, "outputs", cJSON_GetObjectItem(record->fields, "outputs"));
  else
    cJSON_AddStringToObject(line, "error", record->why.text);
  json_print_line(stdout, line);
  (void)fflush(stdout);
  cJSON_Delete(line);
}

static int evaluate_all(cli_run *run) {
  harness *tools = harness_create(run->context);
  for (size_t i = 0; i < run->cases.count; i++) {
    const test_case *source = &run->cases.cases[i];
    case_record record = run_case(run, source, evaluate, tools);
    if (record.shrunk)
      (void)fprintf(run->notes, "%s:%zu: shrunk to %s\n", source->file, source->line,
                    cJSON_GetStringValue(cJSON_GetObjectItem(record.fields, "shrunk")));
    if (run->json.stream != stdout)
      print_line(source, &record);
    if (!run->options->json)
      cJSON_DeleteItemFromObject(record.fields, "outputs");
  }
  harness_free(tools);
  return run_finish(run);
}

int command_eval(const cli_options *options) {
  cli_run run;
  int status = run_open(&run, options, RUN_EVERY_ROW);
  if (status == EXIT_ALL_WELL)
    status = evaluate_all(&run);
  run_close(&run);
  return status;
}

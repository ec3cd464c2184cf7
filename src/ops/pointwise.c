/* What pointwise operators share: PyTorch's rules for dtypes, numbers and results. */
#include "ops/pointwise.h"

enum { ALPHA_AT = 2 };

static bool is_number(clops_value value) {
  return TAKES_NUMBER >> value.kind & 1;
}

static bool is_boolean(clops_value value) {
  return dtype_of_result(&value, 1) == CLOPS_B8;
}

static bool is_coefficient(unsigned rules, const named_input *inputs, int at) {
  return is_number(inputs[at].value) && (rules & COEFFICIENTS || (rules & ALPHA && at == ALPHA_AT));
}

static clops_dtype common_dtype(unsigned rules, const named_input *inputs) {
  clops_value operands[MAP_INPUTS];
  size_t count = 0;
  for (int at = 0; at < MAP_INPUTS && inputs[at].name; at++)
    if (!is_coefficient(rules, inputs, at))
      operands[count++] = inputs[at].value;
  clops_dtype dtype = dtype_of_result(operands, count);
  return rules & TO_FLOAT && dtype_in(dtype, BOOLS | INTEGERS) ? CLOPS_F32 : dtype;
}

static clops_status check_dtypes(unsigned rules, const named_input *inputs, clops_dtype dtype) {
  const char *name = clops_dtype_name(dtype);
  uint32_t refused = COMPLEXES | (rules & NO_BOOLS ? BOOLS : 0) | (rules & NO_FLOATS ? FLOATS : 0);
  REQUIRE(!dtype_in(dtype, refused), "the operands promote to %s, which is not allowed", name);
  for (int at = 0; at < 2 && rules & SUBTRACTS; at++)
    REQUIRE(!is_boolean(inputs[at].value), "%s is boolean, and booleans cannot be subtracted",
            inputs[at].name);
  if (rules & ALPHA) {
    clops_kind kind = inputs[ALPHA_AT].value.kind;
    REQUIRE(kind != CLOPS_KIND_BOOL || dtype == CLOPS_B8, "alpha is a bool, but the result is %s",
            name);
    REQUIRE(kind != CLOPS_KIND_FLOAT || dtype_in(dtype, FLOATS),
            "alpha is a float, but the result is %s", name);
  }
  return CLOPS_OK;
}

/* A bound that no integer of the dtype passes binds nothing, and one that all pass is refused. */
static clops_status take_bound(map *job, unsigned rules, const named_input *inputs, int at) {
  int64_t most = dtype_last_integer(job->dtype), least = job->dtype == CLOPS_U8 ? 0 : -most - 1;
  int64_t given = scalar_integer(inputs[at].value);
  int64_t bound = rules & LOWER_BOUND && at == 1 ? larger(given, least) : smaller(given, most);
  REQUIRE(bound >= least && bound <= most, "%s is %" PRId64 ", which overflows %s", inputs[at].name,
          given, clops_dtype_name(job->dtype));
  job->inputs[at] = clops_int(bound);
  return CLOPS_OK;
}

/* Gives the job an input, and a number the precision that PyTorch gives it on CUDA. */
static clops_status take_input(map *job, unsigned rules, const named_input *inputs, int at) {
  const named_input *input = &inputs[at];
  job->inputs[at] = input->value;
  bool widened = dtype_in(job->dtype, HALVES) && !(rules & NARROW_NUMBERS);
  if (!is_number(input->value)) {
    job->unrounded |= (unsigned)(widened && input->value.as.tensor->dtype != job->dtype &&
                                 input->value.as.tensor->rank == 0)
                      << at;
    return CLOPS_OK;
  }
  if (rules & (LOWER_BOUND | UPPER_BOUND) && dtype_in(job->dtype, INTEGERS))
    return take_bound(job, rules, inputs, at);
  clops_dtype dtype = widened ? CLOPS_F32 : job->dtype;
  if (rules & CHECKED_NUMBERS || is_coefficient(rules, inputs, at))
    TRY(scalar_check_fits(input->name, input->value, dtype));
  job->inputs[at] = scalar_cast(input->value, dtype);
  if (rules & DIVIDES && dtype_in(dtype, INTEGERS))
    REQUIRE(job->inputs[at].as.integer != 0, "%s is 0 in %s, and integers cannot be divided by it",
            input->name, clops_dtype_name(dtype));
  return CLOPS_OK;
}

clops_status pointwise(op_call *call, const char *expression, unsigned rules,
                       const named_input *inputs, clops_tensor *slot) {
  map job = {.expression = expression, .dtype = common_dtype(rules, inputs)};
  TRY(check_dtypes(rules, inputs, job.dtype));
  for (int at = 0; at < MAP_INPUTS && inputs[at].name; at++)
    TRY(take_input(&job, rules, inputs, at));

  clops_dtype result = rules & TO_BOOL ? CLOPS_B8 : job.dtype;
  if (rules & IN_PLACE) {
    const clops_tensor *self = inputs->value.as.tensor;
    REQUIRE(dtype_can_cast(result, self->dtype), "the result is %s, which self, of %s, cannot hold",
            clops_dtype_name(result), clops_dtype_name(self->dtype));
    return map_run(call, &job, self);
  }
  clops_tensor layout;
  TRY(map_result_layout(&job, result, &layout));
  if (rules & ROW_MAJOR)
    layout = layout_contiguous(result, shape_of(&layout));
  TRY(call_pointwise_result(call, slot, layout));
  return map_run(call, &job, slot);
}

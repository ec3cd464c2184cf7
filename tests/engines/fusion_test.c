/* Maps and reductions as a fused chain needs them: many operands, and text made at run time. */
#include "fixtures.h"

#include "engines/reduce/reduce.h"
#include "ops/pointwise.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { PLANES = 3, ROWS = 40, COLUMNS = 72, COUNT = PLANES * ROWS * COLUMNS, TENSORS = 12 };

/* A view of the shape [PLANES, ROWS, COLUMNS]. */
typedef struct placing {
  clops_dtype dtype;
  int64_t offset, stride[3];
} placing;

static const placing inputs[TENSORS] = {
    {CLOPS_F16, 0, {0, 1, 0}},                             /* One for each row. */
    {CLOPS_F32, 0, {ROWS * COLUMNS, COLUMNS, 1}},          /* Contiguous. */
    {CLOPS_BF16, 16, {ROWS * COLUMNS, COLUMNS, 1}},        /* Likewise, in another dtype. */
    {CLOPS_F32, 1, {ROWS * COLUMNS, COLUMNS, 1}},          /* Not aligned. */
    {CLOPS_F16, 0, {ROWS * COLUMNS, 1, ROWS}},             /* Transposed. */
    {CLOPS_I32, 0, {1, PLANES *COLUMNS, PLANES}},          /* With the planes last. */
    {CLOPS_U8, 3, {ROWS * (COLUMNS + 5), COLUMNS + 5, 1}}, /* Padded. */
    {CLOPS_I16, 0, {2 * ROWS * COLUMNS, 2 * COLUMNS, 2}},  /* Every other element. */
    {CLOPS_F32, 0, {0, 0, 1}},                             /* One for each column. */
    {CLOPS_I8, 5, {0, 0, 0}},                              /* One for all. */
    {CLOPS_I32, 0, {1, 0, 0}},                             /* One for each plane. */
    {CLOPS_B8, 0, {0, COLUMNS, 1}}};                       /* A mask for all planes. */

static int64_t place_of(const placing *view, int element) {
  return view->offset + element / (ROWS * COLUMNS) * view->stride[0] +
         element / COLUMNS % ROWS * view->stride[1] + element % COLUMNS * view->stride[2];
}

/* Small whole numbers, so that every sum is exact. */
static float stored(int input, int64_t place) {
  return (float)((place * place / 3 + input) % (inputs[input].dtype == CLOPS_B8 ? 2 : 5));
}

static float input_at(int input, int element) {
  return stored(input, place_of(&inputs[input], element));
}

static clops_tensor make_view(clops_context *context, const placing *view, int input) {
  static float values[2 * COUNT + 16];
  for (size_t place = 0; place < COUNT_OF(values); place++)
    values[place] = stored(input, (int64_t)place);
  clops_tensor floats, tensor = {0};
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(COUNT_OF(values)), &floats));
  ASSERT_OK(clops_tensor_upload(&floats, values, sizeof values));
  ASSERT_OK(clops_to_copy(context, &floats, view->dtype, CLOPS_PRESERVE_FORMAT, &tensor));
  clops_tensor_release(&floats);
  return (clops_tensor){tensor.buffer,
                        view->offset,
                        view->dtype,
                        3,
                        {PLANES, ROWS, COLUMNS},
                        {view->stride[0], view->stride[1], view->stride[2]}};
}

/* Of f32, i32 or b8. It releases the tensor. */
static void read_values(clops_tensor *tensor, float *values) {
  static union {
    float reals[COUNT];
    int32_t integers[COUNT];
    unsigned char bools[COUNT];
  } raw;
  int64_t count = element_count(tensor);
  ASSERT_OK(clops_tensor_download(tensor, &raw, (size_t)(count * dtype_size(tensor->dtype))));
  for (int64_t i = 0; i < count; i++)
    values[i] = tensor->dtype == CLOPS_F32   ? raw.reals[i]
                : tensor->dtype == CLOPS_I32 ? (float)raw.integers[i]
                                             : (float)raw.bools[i];
  clops_tensor_release(tensor);
}

/* A sum in which each input has a weight of its own, and the number m is added. */
typedef struct chain {
  clops_context *context;
  op_call call;
  clops_tensor tensors[TENSORS];
  char statements[256];
  map job;
} chain;

static void begin_chain(chain *test, const char *tuning) {
  test->context = open_context((clops_context_options){.tuning = tuning});
  call_begin(&test->call, "a chain", test->context, CALL_RUN);
  test->job = (map){.statements = test->statements, .dtype = CLOPS_F32};
  int length = snprintf(test->statements, sizeof test->statements, "real sum = m");
  for (int i = 0; i < TENSORS; i++) {
    test->tensors[i] = make_view(test->context, &inputs[i], i);
    test->job.inputs[i] = clops_tensor_value(&test->tensors[i]);
    length += snprintf(test->statements + length, sizeof test->statements - (size_t)length,
                       " + %d * %c%s", i + 1, 'a' + i, i == TENSORS - 1 ? ";" : "");
  }
  test->job.inputs[TENSORS] = clops_int(-150);
}

static float sum_at(int element) {
  float sum = -150;
  for (int i = 0; i < TENSORS; i++)
    sum += (float)(i + 1) * input_at(i, element);
  return sum;
}

static void end_chain(chain *test) {
  for (int i = 0; i < TENSORS; i++)
    clops_tensor_release(&test->tensors[i]);
  ASSERT_OK(call_end(&test->call, CLOPS_OK));
  clops_context_release(test->context);
}

static void check_map(const char *tuning) {
  static const placing results[] = {{CLOPS_F32, 0, {ROWS * COLUMNS, COLUMNS, 1}},
                                    {CLOPS_B8, 0, {ROWS * COLUMNS, COLUMNS, 1}},
                                    {CLOPS_I32, 1, {ROWS * COLUMNS, 1, ROWS}}};
  static chain test;
  static float found[3][COUNT];
  begin_chain(&test, tuning);
  clops_tensor out[3];
  for (int k = 0; k < 3; k++) {
    out[k] = make_view(test.context, &results[k], 0);
    test.job.expressions[k] = (const char *[]){"sum / 2", "sum > 0", "sum - b"}[k];
  }
  uint64_t launches = statistics_of(test.context).launches;
  ASSERT_OK(
      map_run_many(&test.call, &test.job, (const clops_tensor *[]){out, out + 1, out + 2}, 3));
  ck_assert_uint_eq(statistics_of(test.context).launches - launches, 1);
  for (int k = 0; k < 3; k++)
    read_values(&out[k], found[k]);
  for (int i = 0; i < COUNT; i++)
    if (found[0][i] != sum_at(i) / 2 || found[1][i] != (float)(sum_at(i) > 0) ||
        found[2][i] != sum_at(i) - input_at(1, i))
      ck_abort_msg("with %s, element %d of the sum %g gives %g, %g and %g", tuning, i, sum_at(i),
                   found[0][i], found[1][i], found[2][i]);
  end_chain(&test);
}

START_TEST(a_map_reads_a_dozen_layouts_and_writes_three) {
  check_map("as_gpu=1,map_tile_least=1000000");
  check_map("as_gpu=1,map_tile_least=1");
}
END_TEST

/* The first output is total * A + B, where A is the tensor that it replaces. */
static void check_reduction(chain *test, unsigned dims, uint64_t expected_launches) {
  static float totals[COUNT], found[2][COUNT];
  int64_t shape[] = {dims & 1 ? 1 : PLANES, dims & 2 ? 1 : ROWS, dims & 4 ? 1 : COLUMNS};
  clops_tensor scaled = counting_tensor(test->context, (clops_ints){shape, 3}), whole;
  ASSERT_OK(clops_tensor_create(test->context, CLOPS_I32, (clops_ints){shape, 3}, &whole));
  placing result = {
      .stride = {dims & 1 ? 0 : scaled.stride[0], dims & 2 ? 0 : scaled.stride[1], !(dims & 4)}};
  memset(totals, 0, sizeof totals);
  for (int i = 0; i < COUNT; i++)
    totals[place_of(&result, i)] += fabsf(sum_at(i));

  reduce_job job = {.reducer = REDUCE_SUM,
                    .dims = dims,
                    .term = test->job,
                    .finish = {.expressions = {"total * A + B", "total"},
                               .dtype = CLOPS_F32,
                               .inputs = {clops_tensor_value(&scaled), clops_int(7)}},
                    .outputs = {&scaled, &whole}};
  job.term.expression = "fabs(sum)";
  uint64_t launches = statistics_of(test->context).launches;
  ASSERT_OK(reduce_run(&test->call, &job));
  ck_assert_uint_eq(statistics_of(test->context).launches - launches, expected_launches);
  int64_t count = element_count(&scaled);
  read_values(&scaled, found[0]);
  read_values(&whole, found[1]);
  for (int i = 0; i < count; i++)
    if (found[0][i] != totals[i] * (float)i + 7 || found[1][i] != totals[i])
      ck_abort_msg("over the dimensions %#x, result %d of the total %g gives %g and %g", dims, i,
                   totals[i], found[0][i], found[1][i]);
}

START_TEST(a_reduction_has_such_a_map_on_each_side) {
  static chain test;
  begin_chain(&test, "as_gpu=1,compute_units=1,reduce_item_loads=4");
  check_reduction(&test, 4 | 1, 1); /* Along rows. */
  check_reduction(&test, 2, 1);     /* Down columns, in teams. */
  check_reduction(&test, 1, 1);     /* And in vectors of results. */
  end_chain(&test);
  begin_chain(&test, "as_gpu=1,compute_units=64,reduce_split_bytes=0");
  check_reduction(&test, ALL_DIMS, 2);
  end_chain(&test);
}
END_TEST

/* Appends `real result = ...`, for an operator whose a is the variable x. Its numbers join the job.
 */
static void append_call(text_buffer *statements, map *job, const char *name, const entry *arguments,
                        const char *x, const char *result) {
  map own;
  clops_tensor layout;
  ASSERT_OK(pointwise_describe(operator_named(name), arguments, &own, &layout));
  ck_assert_int_eq(own.dtype, job->dtype);
  int next = 0;
  while (job->inputs[next].kind != CLOPS_KIND_DEFAULT)
    next++;
  text_printf(statements, "real %s; { real a = %s", result, x);
  for (int i = 1; own.inputs[i].kind != CLOPS_KIND_DEFAULT; i++, next++) {
    job->inputs[next] = own.inputs[i];
    text_printf(statements, ", %c = input_%c", 'a' + i, 'a' + next);
  }
  text_printf(statements, "; %s = %s; } ", result, own.expression);
}

START_TEST(operators_that_are_looked_up_join_into_one_kernel) {
  clops_tensor x = counting_tensor(test_context(), CLOPS_INTS(6));
  entry self = {.value = clops_tensor_value(&x)};
  text_buffer statements = {0};
  text_printf(&statements, "real x = a, input_b = b, input_c = c, input_d = d, input_e = e; ");
  map job = {.expression = "capped", .dtype = CLOPS_F32, .inputs = {self.value}};
  append_call(&statements, &job, "aten.sub.Tensor",
              (entry[]){self, {.value = clops_int(1)}, {.value = clops_int(2)}}, "x", "moved");
  append_call(&statements, &job, "aten.relu.default", &self, "moved", "positive");
  append_call(&statements, &job, "aten.div.Scalar", (entry[]){self, {.value = clops_int(4)}},
              "positive", "quarter");
  append_call(&statements, &job, "aten.clamp.default",
              (entry[]){self, {.value = clops_none()}, {.value = clops_float(0.625)}}, "quarter",
              "capped");
  job.statements = statements.data;
  op_call call;
  call_begin(&call, "a chain", test_context(), CALL_RUN);
  ASSERT_OK(call_end(&call, map_run(&call, &job, &x)));
  ASSERT_HOLDS(&x, 0, 0, 0, 0.25F, 0.5F, 0.625F);
  ck_assert_ptr_null(operator_named("aten.sum.default")->pointwise);
  free(statements.data);
  clops_tensor_release(&x);
}
END_TEST

SUITE(fusion, a_map_reads_a_dozen_layouts_and_writes_three, a_reduction_has_such_a_map_on_each_side,
      operators_that_are_looked_up_join_into_one_kernel)

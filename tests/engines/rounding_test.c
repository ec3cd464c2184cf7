/* Quotients and roots, bit for bit against the host's, which IEEE 754 defines. */
#include "fixtures.h"

#include "core/hash.h"
#include "core/scalar.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { COUNT = 1 << 16 };

static float a[COUNT], b[COUNT], found[COUNT];

static float with_bits(uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static float drawn(int index, int salt) {
  return with_bits((uint32_t)hash_word(hash_word((uint64_t)salt, (uint64_t)index + 1), 1));
}

static bool same_bits(float x, float y) {
  return (isnan(x) && isnan(y)) || (x == y && !signbit(x) == !signbit(y));
}

/* Each pair of edge values, then any bits, with ties among subnormals and whole results between. */
static void draw_any_operands(void) {
  const float edges[] = {0,
                         FLT_TRUE_MIN,
                         3 * FLT_TRUE_MIN,
                         0x1.fffffcp-127F,
                         FLT_MIN,
                         0.5F,
                         0x1.fffffep-1F,
                         1,
                         0x1.000002p0F,
                         2,
                         3,
                         0x1p127F,
                         FLT_MAX,
                         INFINITY,
                         NAN};
  const int count = COUNT_OF(edges);
  for (int i = 0; i < COUNT; i++) {
    int whole = i / 8;
    a[i] = i % 8 == 0   ? with_bits((uint32_t)i / 8)
           : i % 8 == 1 ? (float)(whole % 4096 * (whole % 4096))
                        : drawn(i, 1);
    b[i] = i % 8 == 0 ? (float)(i % 7 + 2) : i % 8 == 1 ? (float)whole : drawn(i, 2);
  }
  for (int i = 0; i < 4 * count * count; i++) {
    a[i] = edges[i / 4 % count] * (i & 1 ? -1.0F : 1.0F);
    b[i] = edges[i / 4 / count] * (i & 2 ? -1.0F : 1.0F);
  }
}

static clops_tensor uploaded(clops_context *context, const float *values, clops_ints shape) {
  clops_tensor tensor;
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, shape, &tensor));
  ASSERT_OK(
      clops_tensor_upload(&tensor, values, sizeof *values * (size_t)clops_tensor_count(&tensor)));
  return tensor;
}

static void fetch_and_release(clops_tensor *tensor) {
  ASSERT_OK(
      clops_tensor_download(tensor, found, sizeof *found * (size_t)clops_tensor_count(tensor)));
  clops_tensor_release(tensor);
}

static void check_any_operands(clops_context *context) {
  draw_any_operands();
  clops_tensor x = uploaded(context, a, CLOPS_INTS(COUNT)), out = {0};
  clops_tensor y = uploaded(context, b, CLOPS_INTS(COUNT));
  ASSERT_OK(clops_div(context, &x, &y, &out));
  fetch_and_release(&out);
  for (int i = 0; i < COUNT; i++)
    if (!same_bits(found[i], a[i] / b[i]))
      ck_abort_msg("%a / %a is %a, not %a", a[i], b[i], found[i], a[i] / b[i]);
  ASSERT_OK(clops_sqrt(context, &x, &out));
  fetch_and_release(&out);
  for (int i = 0; i < COUNT; i++)
    if (!same_bits(found[i], sqrtf(a[i])))
      ck_abort_msg("the root of %a is %a, not %a", a[i], found[i], sqrtf(a[i]));
  clops_tensor_release(&x);
  clops_tensor_release(&y);
}

START_TEST(the_device_rounds_any_operands) {
  check_any_operands(test_context());
}
END_TEST

START_TEST(software_corrects_poor_estimates) {
  clops_context *context = open_context((clops_context_options){.tuning = "division_error=8"});
  check_any_operands(context);
  clops_context_release(context);
}
END_TEST

/* Operators whose results are quotients or roots, of whole numbers whose sums are exact. */
enum form {
  BY_NUMBER,
  RECIPROCAL,
  INVERSE_POWER,
  HALF_POWER,
  ADDCDIV,
  TRUNCATED,
  LIST_QUOTIENT,
  LIST_ROOT,
  MEAN,
  NORM,
  POOL,
  FORMS
};
enum { ROWS = 256, LENGTH = 9, ELEMENTS = ROWS * LENGTH };

static clops_status compute(clops_context *context, enum form form, clops_tensor *x,
                            const clops_tensor *y, clops_tensor *out) {
  clops_tensors list = {x, 1};
  switch (form) {
  case BY_NUMBER: return clops_div_scalar(context, x, clops_int(41), out);
  case RECIPROCAL: return clops_reciprocal(context, x, out);
  case INVERSE_POWER: return clops_pow_scalar(context, x, clops_int(-2), out);
  case HALF_POWER: return clops_pow_scalar(context, x, clops_float(0.5), out);
  case ADDCDIV: return clops_addcdiv(context, y, x, y, clops_int(-1024), out);
  case TRUNCATED: return clops_div_mode(context, x, x, "trunc", out);
  case LIST_QUOTIENT:
    return clops_foreach_div_scalars_(context, list, (clops_floats){&(double){41}, 1});
  case LIST_ROOT: return clops_foreach_sqrt(context, list, &(clops_results){out, 1, 0});
  case MEAN: return clops_mean_dim(context, x, CLOPS_INTS(1, 2), false, CLOPS_NO_DTYPE, out);
  case NORM: return clops_norm(context, x, clops_int(2), CLOPS_INTS(1, 2), false, out);
  default:
    return clops_avg_pool2d(context, x, CLOPS_INTS(3), CLOPS_INTS(3), CLOPS_INTS(0), false, true,
                            clops_none(), out);
  }
}

static float expected(enum form form, int i) {
  float sum = 0, squares = 0;
  for (int k = i * LENGTH; form >= MEAN && k < (i + 1) * LENGTH; k++) {
    sum += a[k];
    squares += a[k] * a[k];
  }
  const float values[FORMS] = {[BY_NUMBER] = a[i] / 41,
                               [RECIPROCAL] = 1 / a[i],
                               [INVERSE_POWER] = 1 / (a[i] * a[i]),
                               [HALF_POWER] = sqrtf(a[i]),
                               [ADDCDIV] = b[i] - a[i] / b[i] * 1024,
                               [TRUNCATED] = 1,
                               [LIST_QUOTIENT] = a[i] / 41,
                               [LIST_ROOT] = sqrtf(a[i]),
                               [MEAN] = sum / LENGTH,
                               [NORM] = sqrtf(squares),
                               [POOL] = sum / LENGTH};
  return values[form];
}

static int count_misses(clops_context *context, enum form form) {
  for (int i = 0; i < ELEMENTS; i++) {
    a[i] = (float)(i % 1000 + 1);
    b[i] = (float)(i % 97 + 1);
  }
  clops_tensor x = uploaded(context, a, CLOPS_INTS(ROWS, 3, 3)), out = {0};
  clops_tensor y = uploaded(context, b, CLOPS_INTS(ROWS, 3, 3));
  ASSERT_OK(compute(context, form, &x, &y, &out));
  fetch_and_release(out.dtype ? &out : &x);
  clops_tensor_release(&x);
  clops_tensor_release(&y);
  int misses = 0;
  for (int i = 0; i < (form >= MEAN ? ROWS : ELEMENTS); i++)
    misses += found[i] != expected(form, i);
  return misses;
}

/* A CPU's own `/` is right. So each must also go wrong where the correction is made to fail. */
START_TEST(every_quotient_and_root_is_rounded) {
  clops_context *spoiled = open_context((clops_context_options){.tuning = "division_error=60000"});
  for (enum form form = 0; form < FORMS; form++) {
    ck_assert_msg(count_misses(test_context(), form) == 0, "form %d is not rounded right", form);
    ck_assert_msg(count_misses(spoiled, form) > 0, "form %d trusts the device's rounding", form);
  }
  clops_context_release(spoiled);
}
END_TEST

static float f16_value(int bits) {
  int field = bits >> 10 & 31, fraction = bits & 1023;
  float size = ldexpf((float)(field ? 1024 + fraction : fraction), (field ? field : 1) - 25);
  if (field == 31)
    size = fraction ? NAN : INFINITY;
  return bits >> 15 ? -size : size;
}

START_TEST(every_f16_is_divided_by_a_number_with_one_rounding) {
  static uint16_t bits[COUNT], results[COUNT];
  for (int i = 0; i < COUNT; i++)
    bits[i] = (uint16_t)i;
  clops_tensor x, out = {0};
  ASSERT_OK(clops_tensor_create(test_context(), CLOPS_F16, CLOPS_INTS(COUNT), &x));
  ASSERT_OK(clops_tensor_upload(&x, bits, sizeof bits));
  const float divisors[] = {6, -49, 255, 0.1F, 1.4142135F, 1e5F, 12345.678F, 8};
  for (size_t k = 0; k < COUNT_OF(divisors); k++) {
    ASSERT_OK(clops_div_scalar(test_context(), &x, clops_float(divisors[k]), &out));
    ASSERT_OK(clops_tensor_download(&out, results, sizeof results));
    for (int i = 0; i < COUNT; i++) {
      float right = (float)scalar_cast(clops_float(f16_value(i) / divisors[k]), CLOPS_F16).as.real;
      if (!same_bits(f16_value(results[i]), right))
        ck_abort_msg("%a / %a is %a, not %a", f16_value(i), divisors[k], f16_value(results[i]),
                     right);
    }
  }
  clops_tensor_release(&x);
  clops_tensor_release(&out);
}
END_TEST

SUITE(rounding, the_device_rounds_any_operands, software_corrects_poor_estimates,
      every_quotient_and_root_is_rounded, every_f16_is_divided_by_a_number_with_one_rounding)

/* The fp8 dtypes: every code, and the numbers on either side of every tie, against their
 * definition. */
#include "fixtures.h"

#include <math.h>

static const struct format {
  clops_dtype dtype;
  int fraction_bits, bias, largest, overflow;
} formats[] = {{CLOPS_F8_E4M3, 3, 7, 0x7e, 0x7e}, {CLOPS_F8_E5M2, 2, 15, 0x7b, 0x7c}};

enum { CODES = 256, NAN_CODE = 0x7f };

/* Of a code without its sign, as if all were finite. */
static float size_of(const struct format *is, int code) {
  int one = 1 << is->fraction_bits, exponent = code / one;
  return ldexpf((float)(code % one + (exponent ? one : 0)),
                (exponent ? exponent : 1) - is->bias - is->fraction_bits);
}

static void cast(const void *from, clops_dtype dtype, int64_t count, void *to, clops_dtype target) {
  clops_scope_begin();
  clops_tensor given = tensor_holding(test_context(), dtype, CLOPS_INTS(count), from), result = {0};
  clops_to_copy(test_context(), &given, target, CLOPS_PRESERVE_FORMAT, &result);
  clops_tensor_download(&result, to, (size_t)count * clops_dtype_size(target));
  ASSERT_OK(clops_scope_end());
}

START_TEST(every_code_widens_exactly) {
  uint8_t codes[CODES];
  float values[CODES];
  for (int code = 0; code < CODES; code++)
    codes[code] = (uint8_t)code;
  for (const struct format *is = formats; is < formats + COUNT_OF(formats); is++) {
    cast(codes, is->dtype, CODES, values, CLOPS_F32);
    for (int code = 0; code < CODES; code++) {
      int size = code & 0x7f;
      float got = values[code], wanted = size <= is->largest ? size_of(is, size) : INFINITY;
      ck_assert_msg(size > is->overflow ? isnan(got)
                                        : fabsf(got) == wanted && !signbit(got) == (code == size),
                    "%s: %#x gives %g", clops_dtype_name(is->dtype), code, got);
    }
  }
}
END_TEST

START_TEST(casts_round_to_nearest_even) {
  for (const struct format *is = formats; is < formats + COUNT_OF(formats); is++) {
    float values[CODES * 4] = {NAN, INFINITY, 3e38F, 1e-40F};
    int wanted[CODES * 4] = {NAN_CODE, is->overflow, is->overflow, 0}, count = 4;
    for (int code = 0; code <= is->largest; code++) {
      float tie = (size_of(is, code) + size_of(is, code + 1)) / 2;
      float near[] = {size_of(is, code), nextafterf(tie, 0), tie, nextafterf(tie, INFINITY)};
      int above = code < is->largest ? code + 1 : is->overflow;
      for (int i = 0; i < 8; i++, count++) {
        values[count] = i < 4 ? near[i] : -near[i - 4];
        wanted[count] =
            (i % 4 == 3 || (i % 4 == 2 && code % 2) ? above : code) | (i < 4 ? 0 : 0x80);
      }
    }
    uint8_t codes[CODES * 4];
    cast(values, CLOPS_F32, count, codes, is->dtype);
    for (int i = 0; i < count; i++)
      ck_assert_msg(codes[i] == wanted[i], "%s: %a gives %#x, not %#x", clops_dtype_name(is->dtype),
                    values[i], codes[i], wanted[i]);
  }
}
END_TEST

START_TEST(they_cast_to_each_other_in_a_graph) {
  clops_context *context = test_context();
  clops_graph *graph = NULL;
  clops_scope_begin();
  clops_tensor given =
      tensor_holding(context, CLOPS_F32, CLOPS_INTS(2, 2), (const float[]){1.06F, -1000, 1.4F, 3});
  clops_tensor fine = {0}, turned = {0}, coarse = {0}, wide = {0}, out = {0};
  clops_graph_begin(context, (clops_tensors){&given, 1}, &graph);
  clops_to_copy(context, &given, CLOPS_F8_E4M3, CLOPS_PRESERVE_FORMAT, &fine);
  clops_t(context, &fine, &turned);
  clops_to_copy(context, &turned, CLOPS_F8_E5M2, CLOPS_CONTIGUOUS_FORMAT, &coarse);
  clops_to_copy(context, &coarse, CLOPS_F32, CLOPS_PRESERVE_FORMAT, &wide);
  clops_graph_end(graph, (clops_tensors){&wide, 1});
  ASSERT_OK(clops_graph_replay(graph, (clops_tensors){&given, 1}, &out, 1));
  ASSERT_HOLDS(&out, 1, 1.5F, -448, 3);
  clops_graph_release(graph);
  ASSERT_OK(clops_scope_end());
}
END_TEST

START_TEST(arithmetic_refuses_them) {
  clops_tensor small = bare_tensor(CLOPS_F8_E4M3, CLOPS_INTS(2)),
               usual = bare_tensor(CLOPS_F32, CLOPS_INTS(2)), out = {0};
  ASSERT_REFUSED(clops_mul(NULL, &small, &usual, &out), "self is f8_e4m3, but must be");
  ASSERT_REFUSED(clops_mul(NULL, &usual, &small, &out), "other is f8_e4m3, but must be");
  ASSERT_REFUSED(clops_zeros(NULL, CLOPS_INTS(2), CLOPS_F8_E5M2, &out), "dtype is f8_e5m2");
}
END_TEST

SUITE(float8, every_code_widens_exactly, casts_round_to_nearest_even,
      they_cast_to_each_other_in_a_graph, arithmetic_refuses_them)

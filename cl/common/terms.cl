/*
 * f32 as a sum of one to three terms of bf16, of falling size, which matrix units can multiply.
 * Three add up to it exactly.
 *
 * The terms are cut off, and only the last is rounded. So all have the number's sign, and none
 * overflows. An infinity goes into the last alone. That meets only the other factor's first term,
 * whereas a later one may be zero and would give NaN.
 */
#include "common/dtypes.cl"

/* Takes a term off each of two numbers, and gives the pair of them. */
INLINE uint take_terms(float *rests, bool is_last) {
  if (is_last)
    return bf16_narrow_pair(rests[0], rests[1]);
  uint pair = bf16_cut_pair(rests[0], rests[1]);
  rests[0] -= as_float(pair << 16);
  rests[1] -= as_float(pair & 0xffff0000U);
  return pair;
}

INLINE float take_term(float *rest, bool is_last) {
  float rests[] = {*rest, 0};
  ushort term = take_terms(rests, is_last);
  *rest = rests[0];
  return bf16_widen(term);
}

/*
 * The products of two factors' terms that count, the smallest first. The rest are below the error
 * of the last terms.
 */
#define TERM_PRODUCTS(terms) ((terms) * ((terms) + 1) / 2)
#define FOR_EACH_TERM_PRODUCT(of_a, of_b, terms)                                                   \
  UNROLL                                                                                           \
  for (int order_ = (terms)-1; order_ >= 0; order_--)                                              \
    UNROLL                                                                                         \
  for (int of_a = 0, of_b = order_; of_a < (terms); of_a++, of_b--)                                \
    if (of_b >= 0)

/*
 * Matrix units round their sums towards zero, so the error would grow with the depth. At full
 * precision they sum only one stage, and ordinary additions do the rest. Its first product assigns.
 */
#define SUMS_BY_STAGE(terms) ((terms) == 3)
#define TERM_PRODUCT_ADDS(of_b, terms) (!SUMS_BY_STAGE(terms) || (of_b) < 2)

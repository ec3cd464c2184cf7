/* The reference of _fft_c2c: the sum that defines the transform. */
#include "reference/reference.h"

/* The transformed dimensions' sizes, and 1 for the others. */
typedef struct transform {
  const host_tensor *self;
  extents points;
  double turn, scale;
} transform;

static bool plan_fft(reference_call *call) {
  transform *it = reference_state(call, sizeof *it);
  it->self = tensor_argument(call, "self");
  it->points.rank = it->self->shape.rank;
  if (!holds_complex(it->self->dtype))
    return refuse_call(call, "self must be complex");
  for (int dim = 0; dim < it->points.rank; dim++)
    it->points.size[dim] = 1;
  clops_ints dims = integers_argument(call, "dim");
  for (size_t i = 0; i < dims.count; i++) {
    if (dims.data[i] < 0 || dims.data[i] >= it->points.rank)
      return refuse_call(call, "dim is out of range");
    it->points.size[dims.data[i]] = it->self->shape.size[dims.data[i]];
  }
  int64_t count = extents_count(&it->points),
          normalization = integer_argument(call, "normalization");
  it->scale = normalization == 0   ? 1
              : normalization == 1 ? 1 / sqrt((double)count)
                                   : 1 / (double)count;
  it->turn = (flag_argument(call, "forward") ? -2 : 2) * acos(-1);
  declare_result(call, it->self->dtype, it->self->shape);
  return split_by_element(call, 0, count);
}

static void fft_element(reference_call *call, int64_t position) {
  const transform *it = reference_state(call, sizeof *it);
  int64_t frequency[CLOPS_MAX_RANK], index[CLOPS_MAX_RANK], count = extents_count(&it->points);
  extents_index(&it->self->shape, position, frequency);
  sum_of_terms real = {0}, imaginary = {0};
  for (int64_t point = 0; point < count; point++) {
    extents_index(&it->points, point, index);
    double turns = 0;
    for (int dim = 0; dim < it->points.rank; dim++) {
      int64_t length = it->points.size[dim];
      turns += (double)(index[dim] * frequency[dim] % length) / (double)length;
      if (length == 1)
        index[dim] = frequency[dim];
    }
    number x = number_at(it->self, extents_position(&it->self->shape, index));
    double cosine = cos(it->turn * turns) * it->scale, sine = sin(it->turn * turns) * it->scale;
    add_term(&real, x.real * cosine - x.imaginary * sine);
    add_term(&imaginary, x.real * sine + x.imaginary * cosine);
  }
  expect_complex(call, 0, position, (number){.real = real.value, .imaginary = imaginary.value},
                 hypot(real.magnitude, imaginary.magnitude), count);
}

REFERENCE(fft_c2c, "aten._fft_c2c.default", .plan = plan_fft, .unit = fft_element)

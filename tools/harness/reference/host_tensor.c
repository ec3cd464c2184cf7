/* Tensors on the host: reading their elements, and the rules that seeded contents follow. */
#include "reference/host_tensor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_row_major(const clops_tensor *layout) {
  int64_t step = 1;
  for (int dim = layout->rank - 1; dim >= 0; dim--) {
    if (layout->shape[dim] != 1 && layout->stride[dim] != step)
      return false;
    step *= layout->shape[dim];
  }
  return true;
}

static void describe(host_tensor *tensor, const clops_tensor *layout) {
  *tensor = (host_tensor){.dtype = layout->dtype, .shape = extents_of(layout), .layout = *layout};
  if (layout->dtype == CLOPS_NO_DTYPE)
    return;
  tensor->count = extents_count(&tensor->shape);
  tensor->is_row_major = is_row_major(layout);
  tensor->storage_count = (int64_t)(case_storage_bytes(layout) / clops_dtype_size(layout->dtype));
}

static unsigned char *stored_element(const host_tensor *tensor, int64_t place) {
  return tensor->storage + (size_t)place * clops_dtype_size(tensor->dtype);
}

static void make_storage(host_tensor *tensor) {
  tensor->storage = allocate((size_t)tensor->storage_count, clops_dtype_size(tensor->dtype));
}

static void store_given_data(host_tensor *tensor, const case_tensor *from) {
  tensor->is_given = true;
  tensor->storage_count = (int64_t)from->data_count;
  make_storage(tensor);
  for (int64_t place = 0; place < tensor->storage_count; place++) {
    case_number given = from->data[place];
    number_store(tensor->dtype, stored_element(tensor, place),
                 (number){given.is_integer, given.integer, given.real, given.imaginary});
  }
}

static void set_channels(host_tensor *tensor, int dim) {
  const clops_tensor *layout = &tensor->layout;
  uint64_t period = dim < layout->rank ? (uint64_t)(layout->shape[dim] * layout->stride[dim]) : 0;
  bool varies = period > 0 && holds_floats(tensor->dtype);
  tensor->generator.channels = varies ? (uint32_t)layout->shape[dim] : 1;
  tensor->generator.channel_step = varies ? UINT64_MAX / period + 1 : 0;
  tensor->generator.channel_origin = (uint64_t)layout->offset;
}

void host_tensor_create(host_tensor *tensor, const case_tensor *from, uint32_t seed) {
  describe(tensor, &from->layout);
  if (tensor->dtype == CLOPS_NO_DTYPE)
    return;
  tensor->generator.seed = scramble(seed + 1);
  set_channels(tensor, 1);
  double limit = holds_integers(tensor->dtype) ? 100 : 2;
  draw_between(tensor, -limit, limit);
  if (from->has_data)
    store_given_data(tensor, from);
}

void host_tensor_create_stored(host_tensor *tensor, clops_dtype dtype, extents shape) {
  clops_tensor layout = {.dtype = dtype, .rank = shape.rank};
  for (int dim = 0; dim < shape.rank; dim++) {
    layout.shape[dim] = shape.size[dim];
    layout.stride[dim] = extents_product(&shape, dim + 1, shape.rank);
  }
  describe(tensor, &layout);
  make_storage(tensor);
}

void host_tensor_free(host_tensor *tensor) {
  free(tensor->storage);
  *tensor = (host_tensor){0};
}

int64_t storage_place(const clops_tensor *layout, int64_t position) {
  int64_t place = layout->offset;
  for (int dim = layout->rank - 1; dim > 0; dim--) {
    place += position % layout->shape[dim] * layout->stride[dim];
    position /= layout->shape[dim];
  }
  return layout->rank > 0 ? place + position * layout->stride[0] : place;
}

static int64_t place_of(const host_tensor *tensor, int64_t position) {
  return tensor->is_row_major ? tensor->layout.offset + position
                              : storage_place(&tensor->layout, position);
}

static double generated_real(const generator *from, clops_dtype dtype, int64_t place) {
  if (dtype != CLOPS_F64)
    return generate_float(from, (uint64_t)place);
  uint64_t bits = generate_double_bits(from, (uint64_t)place);
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

number number_in_storage(const host_tensor *tensor, int64_t place) {
  const generator *from = &tensor->generator;
  if (tensor->storage)
    return number_load(tensor->dtype, stored_element(tensor, place));
  if (holds_integers(tensor->dtype))
    return integer_number(generate_integer(from, (uint64_t)place));
  if (holds_floats(tensor->dtype))
    return real_number(generated_real(from, tensor->dtype, place));
  return (number){.real = generated_real(from, part_dtype(tensor->dtype), 2 * place),
                  .imaginary = generated_real(from, part_dtype(tensor->dtype), 2 * place + 1)};
}

/* Long sums spend their time here, so generated floats take a short way. */
static double real_in_storage(const host_tensor *tensor, int64_t place) {
  if (!tensor->storage && holds_floats(tensor->dtype))
    return generated_real(&tensor->generator, tensor->dtype, place);
  return number_in_storage(tensor, place).real;
}

number number_at(const host_tensor *tensor, int64_t position) {
  return number_in_storage(tensor, place_of(tensor, position));
}

double real_at(const host_tensor *tensor, int64_t position) {
  return real_in_storage(tensor, place_of(tensor, position));
}

int64_t integer_at(const host_tensor *tensor, int64_t position) {
  return number_cast(number_at(tensor, position), CLOPS_I64).integer;
}

double real_at_index(const host_tensor *tensor, const int64_t *index) {
  int64_t place = tensor->layout.offset;
  for (int dim = 0; dim < tensor->shape.rank; dim++)
    place += index[dim] * tensor->layout.stride[dim];
  return real_in_storage(tensor, place);
}

static bool takes_rules(const host_tensor *tensor) {
  return tensor && tensor->dtype != CLOPS_NO_DTYPE && !tensor->is_given;
}

static void set_range(generator *rule, double low, double high) {
  rule->low = (int64_t)ceil(low);
  rule->span = (uint32_t)fmin(fmax(ceil(high) - ceil(low), 1), UINT32_MAX);
  rule->ones_below = 0;
}

static void set_integer_range(generator *rule, clops_dtype dtype, double low, double high) {
  bool is_unsigned = dtype == CLOPS_B8 || dtype == CLOPS_U8;
  double end = dtype == CLOPS_B8 ? 2 : ldexp(1, (int)clops_dtype_size(dtype) * 8 - !is_unsigned);
  set_range(rule, fmax(low, is_unsigned ? 0 : -end), fmin(high, end));
}

static void set_float_range(generator *rule, clops_dtype dtype, double low, double high) {
  uint32_t dropped = dtype == CLOPS_F16 ? 0x1fff : dtype == CLOPS_BF16 ? 0xffff : 0;
  if (low > 0) { /* Dropping digits must not take a value below the range. */
    float_bits raised = {.value = (float)low};
    raised.bits = (raised.bits + dropped) & ~dropped;
    low = raised.value;
  }
  /* The finest unit at which every value is an exact f32, and no finer than f16 can hold. */
  double unit = fmax(exp2(ceil(log2(fmax(fabs(low), fabs(high)))) - 24), 0x1p-24);
  set_range(rule, low / unit, high / unit);
  rule->unit = (float)unit;
  rule->precision_mask = ~dropped;
}

void draw_between(host_tensor *tensor, double low, double high) {
  if (!takes_rules(tensor))
    return;
  if (holds_integers(tensor->dtype))
    set_integer_range(&tensor->generator, tensor->dtype, low, high);
  else
    set_float_range(&tensor->generator, part_dtype(tensor->dtype), low, high);
}

void draw_positive(host_tensor *tensor) {
  if (takes_rules(tensor))
    draw_between(tensor, 0.25, holds_integers(tensor->dtype) ? 100 : 4);
}

void draw_nonzero(host_tensor *tensor) {
  if (takes_rules(tensor))
    tensor->generator.skips_zero = true;
}

void draw_ones(host_tensor *tensor, double probability) {
  if (!takes_rules(tensor))
    return;
  set_range(&tensor->generator, probability >= 1, 0);
  tensor->generator.unit = 1;
  if (probability > 0 && probability < 1)
    tensor->generator.ones_below = (uint32_t)(probability * 0x1p32);
}

void draw_channels(host_tensor *tensor, int dim) {
  if (!takes_rules(tensor))
    return;
  set_channels(tensor, dim);
  tensor->generator.shifts_means = true;
}

void draw_element(host_tensor *tensor, int64_t position, number value) {
  if (!takes_rules(tensor))
    return;
  if (!tensor->storage)
    make_storage(tensor);
  number_store(tensor->dtype, stored_element(tensor, place_of(tensor, position)), value);
}

int64_t seeded_choice(const host_tensor *tensor, int64_t counter, int64_t limit) {
  uint64_t high = random_bits(tensor->generator.seed, (uint64_t)counter);
  uint64_t low = random_bits(~tensor->generator.seed, (uint64_t)counter);
  return limit > 0 ? (int64_t)((high << 32 | low) % (uint64_t)limit) : 0;
}

/* Even steps, each moved on by up to a whole step, so that some neighbours are equal. */
void draw_ascending(host_tensor *tensor, int64_t last) {
  for (int64_t i = 0; takes_rules(tensor) && i < tensor->count; i++) {
    int64_t start = i * last / tensor->count, end = (i + 1) * last / tensor->count;
    int64_t offset = i == 0 ? 0 : start + seeded_choice(tensor, i, end - start + 1);
    draw_element(tensor, i, integer_number(offset));
  }
}

static bool are_coprime(int64_t a, int64_t b) {
  while (b != 0) {
    int64_t remainder = a % b;
    a = b;
    b = remainder;
  }
  return a == 1;
}

/* Steps of a size that shares no factor with `limit` reach every value before they repeat one. */
void draw_distinct(host_tensor *tensor, int64_t limit) {
  if (!takes_rules(tensor) || limit <= 0)
    return;
  int64_t value = seeded_choice(tensor, 0, limit), step = limit * 3 / 8 + 1;
  while (!are_coprime(step, limit))
    step++;
  for (int64_t i = 0; i < tensor->count; i++, value = (value + step) % limit)
    draw_element(tensor, i, integer_number(value));
}

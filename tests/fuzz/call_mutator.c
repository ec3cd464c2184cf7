/* Mutates a call by its structure, so that most mutants get past the first checks. */
#include "call_line.h"
#include "core/layout.h"
#include "fuzzer.h"

#include <math.h>
#include <string.h>

enum { MOST_PLACES = 256, LONGEST_LIST = 40 };

/* The parts of the call that is being mutated. */
typedef struct parts {
  call_line *line;
  int64_t *numbers[MOST_PLACES]; /* Sizes, and integer arguments. */
  clops_tensor *tensors[MOST_PLACES];
  size_t number_count, tensor_count;
} parts;

static uint64_t random_state;

static size_t below(size_t bound) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (size_t)(random_state >> 33) % bound;
}

/* Small, or near a power of two, or near an end of the range. */
static int64_t any_size(void) {
  static const int edges[] = {15, 16, 24, 30, 31, 32, 40, 47, 48, 62};
  switch (below(8)) {
  case 0: return INT64_MAX - (int64_t)below(3);
  case 1: return ((int64_t)1 << below(63)) + (int64_t)below(3) - 1;
  case 2:
  case 3: return ((int64_t)1 << edges[below(COUNT_OF(edges))]) + (int64_t)below(3) - 1;
  case 4: return (int64_t)below(300);
  default: return (int64_t)below(5);
  }
}

static int64_t any_integer(void) {
  return below(4) ? any_size() : -any_size() - 1;
}

static double any_real(void) {
  static const double edges[] = {0,    -0.0,  0.5,      1e-320,    1e-30,
                                 1e30, 1e308, INFINITY, -INFINITY, NAN};
  return below(2) ? edges[below(COUNT_OF(edges))] : (double)any_integer() / (double)(1 + below(3));
}

static clops_dtype any_dtype(void) {
  return (clops_dtype)(CLOPS_B8 + below(CLOPS_C128));
}

static void add_numbers(parts *found, const int64_t *numbers, size_t count) {
  for (size_t i = 0; i < count && found->number_count < MOST_PLACES; i++)
    found->numbers[found->number_count++] = (int64_t *)&numbers[i];
}

static void find_parts(call_line *line, parts *found) {
  found->line = line;
  found->number_count = found->tensor_count = 0;
  for (size_t i = 0; i < line->arguments.count; i++) {
    case_value *argument = &line->arguments.values[i];
    argument->was_omitted = argument->booleans = false;
    if (argument->value.kind == CLOPS_KIND_INT)
      add_numbers(found, &argument->value.as.integer, 1);
    if (argument->value.kind == CLOPS_KIND_INTS)
      add_numbers(found, argument->value.as.ints.data, argument->value.as.ints.count);
    for (size_t t = 0; t < argument->tensor_count && found->tensor_count < MOST_PLACES; t++) {
      clops_tensor *layout = &argument->tensors[t].layout;
      argument->tensors[t].has_data = false;
      add_numbers(found, layout->shape, (size_t)layout->rank);
      if (layout->dtype != CLOPS_NO_DTYPE)
        found->tensors[found->tensor_count++] = layout;
    }
  }
}

static bool all_fit(const parts *found) {
  for (size_t i = 0; i < found->tensor_count; i++)
    if (layout_check("", found->tensors[i]) != CLOPS_OK)
      return false;
  return true;
}

/* Picks a number, and each that equals it with a chance of `thirds` in three. Returns how many. */
static size_t pick_numbers(const parts *found, size_t thirds, int64_t **picked) {
  const int64_t *chosen = picked[0] = found->numbers[below(found->number_count)];
  size_t count = 1;
  for (size_t i = 0; i < found->number_count; i++)
    if (found->numbers[i] != chosen && *found->numbers[i] == *chosen && below(3) < thirds)
      picked[count++] = found->numbers[i];
  return count;
}

static void set_numbers(const parts *found, int64_t *const *numbers, size_t count, int64_t value,
                        bool restrides) {
  for (size_t i = 0; i < count; i++)
    *numbers[i] = value;
  for (size_t i = 0; restrides && i < found->tensor_count; i++)
    case_row_major(found->tensors[i]);
}

/* The greatest value below twice `top`, or multiple of 128, at which the tensors are valid. */
static void push_to_limit(const parts *found, int64_t *const *numbers, size_t count, int64_t top,
                          bool restrides) {
  int64_t value = 0;
  for (int64_t bit = top, last = below(2) ? 1 : 128; bit >= last; bit /= 2) {
    set_numbers(found, numbers, count, value + bit, restrides);
    value += all_fit(found) ? bit : 0;
  }
  set_numbers(found, numbers, count, value, restrides);
}

static void change_number(const parts *found) {
  int64_t *picked[MOST_PLACES];
  size_t thirds = below(4), count = pick_numbers(found, thirds, picked);
  set_numbers(found, picked, count, thirds ? any_size() : any_integer(), below(4));
}

/* Products of several sizes overflow first, and sizes that are equal mostly have to stay so. */
static void inflate(const parts *found) {
  int64_t *picked[MOST_PLACES];
  for (size_t left = 1 + below(4); left > 0; left--) {
    size_t count = pick_numbers(found, 3, picked);
    if (*picked[0] > 1 || below(4) == 0)
      push_to_limit(found, picked, count, (int64_t)1 << (left > 1 ? 8 + below(24) : 16 + below(33)),
                    true);
  }
}

static void change_rank(clops_tensor *tensor, bool grows, size_t place, int64_t size) {
  if (tensor->rank == (grows ? CLOPS_MAX_RANK : 0))
    return;
  size_t rank = (size_t)tensor->rank, dim = place % (rank + grows);
  memmove(tensor->shape + dim + grows, tensor->shape + dim + !grows,
          (rank - dim - !grows) * sizeof(int64_t));
  if (grows)
    tensor->shape[dim] = size;
  tensor->rank += grows ? 1 : -1;
  case_row_major(tensor);
}

static void change_strides(const parts *found, clops_tensor *tensor) {
  size_t rank = (size_t)tensor->rank, first = rank > 1 ? below(rank) : 0, way = below(3);
  if (way < 2 || rank == 0) {
    int64_t *number = way == 0 || rank == 0 ? &tensor->offset : &tensor->stride[first];
    *number = any_size();
    if (below(3) == 0)
      push_to_limit(found, &number, 1, MOST_ELEMENTS, false);
  } else { /* Dense, with `first` fastest, as in a transposed or a channels-last tensor. */
    clops_tensor rest = *tensor;
    rest.shape[first] = 1;
    case_row_major(&rest);
    for (size_t dim = 0; dim < rank; dim++)
      tensor->stride[dim] =
          dim == first ? 1 : (int64_t)((uint64_t)rest.stride[dim] * (uint64_t)tensor->shape[first]);
  }
}

/* One tensor, or all that are like it. */
static void change_tensors(parts *found) {
  size_t chosen = below(found->tensor_count), way = below(4), place = below(CLOPS_MAX_RANK + 1);
  clops_tensor like = *found->tensors[chosen];
  clops_dtype dtype = any_dtype();
  int64_t size = any_size();
  bool spreads = below(2), grows = below(2);
  for (size_t i = 0; i < found->tensor_count; i++) {
    clops_tensor *tensor = found->tensors[i];
    if (way == 0 && (i == chosen || (spreads && tensor->dtype == like.dtype)))
      tensor->dtype = dtype;
    if (way == 1 && (i == chosen || (spreads && tensor->rank == like.rank)))
      change_rank(tensor, grows, place, size);
    if (way > 1 && (i == chosen || (spreads && tensor->rank == like.rank)))
      change_strides(found, tensor);
  }
}

static size_t any_length(size_t old) {
  return below(2) && old < LONGEST_LIST ? old + 1 : below(below(4) ? 5 : LONGEST_LIST);
}

/* Lists keep what they can of the old value, and new tensors are like others of the call. */
static case_value any_value(const parts *found, clops_kind kind, const case_value *old) {
  static const char *const strings[] = {"", "none", "tanh", "trunc", "floor", "strided", "%s%n"};
  case_value made = {.keyword = old->keyword, .was_positional = old->was_positional};
  clops_value *value = &made.value;
  static int64_t ints[LONGEST_LIST];
  static double floats[LONGEST_LIST];
  static case_tensor tensors[LONGEST_LIST];
  clops_ints kept = old->value.kind == CLOPS_KIND_INTS ? old->value.as.ints : CLOPS_NO_INTS;
  size_t length = kind == CLOPS_KIND_TENSOR ? 1 : any_length(kept.count + old->tensor_count);
  for (size_t i = 0; i < length; i++) {
    ints[i] = i < kept.count ? kept.data[i] : any_integer();
    floats[i] = any_real();
    tensors[i].layout = (clops_tensor){.dtype = kind == CLOPS_KIND_TENSOR ? any_dtype() : 0};
    if (found->tensor_count && below(8))
      tensors[i].layout = *found->tensors[below(found->tensor_count)];
    if (kind == CLOPS_KIND_TENSORS && i < old->tensor_count && below(8))
      tensors[i].layout = old->tensors[i].layout;
  }
  switch (value->kind = kind) {
  case CLOPS_KIND_BOOL: value->as.integer = (int64_t)below(2); break;
  case CLOPS_KIND_INT: value->as.integer = any_integer(); break;
  case CLOPS_KIND_FLOAT: value->as.real = any_real(); break;
  case CLOPS_KIND_STRING: value->as.string = strings[below(COUNT_OF(strings))]; break;
  case CLOPS_KIND_DTYPE: value->as.dtype = any_dtype(); break;
  case CLOPS_KIND_MEMORY_FORMAT: value->as.memory_format = (clops_memory_format)below(4); break;
  case CLOPS_KIND_INTS: value->as.ints = (clops_ints){ints, length}; break;
  case CLOPS_KIND_FLOATS: value->as.floats = (clops_floats){floats, length}; break;
  case CLOPS_KIND_TENSOR:
  case CLOPS_KIND_TENSORS: made.tensors = tensors, made.tensor_count = length; break;
  default: break;
  }
  return made;
}

/* Mostly by a kind that the operator takes. */
static void replace_argument(parts *found) {
  case_arguments *arguments = &found->line->arguments;
  size_t index = below(arguments->count);
  uint32_t kinds = below(16) ? clops_operator_argument(found->line->op, index)->kinds : ~0U;
  size_t kind = 0;
  do
    kind = CLOPS_KIND_NONE + below(CLOPS_KIND_TENSORS);
  while (!(kinds >> kind & 1));
  case_value old = arguments->values[index];
  arguments->values[index] = any_value(found, (clops_kind)kind, &old);
  case_arguments changed;
  case_arguments_copy(arguments, &changed);
  arguments->values[index] = old;
  case_arguments_free(arguments);
  *arguments = changed;
}

static void mutate(call_line *line) {
  parts found;
  find_parts(line, &found);
  size_t way = below(32);
  line->damage =
      (damage){way == 0, (int64_t)below(8), (int64_t)below(TENSOR_FIELDS), any_integer()};
  if (way < 9 && found.number_count)
    change_number(&found);
  else if (way < 16 && found.number_count)
    inflate(&found);
  else if (way < 24 && found.tensor_count)
    change_tensors(&found);
  else if (line->arguments.count)
    replace_argument(&found);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  random_state = seed;
  char *text = copy_substring((const char *)data, size);
  text[strcspn(text, "\n")] = '\0';
  call_line line;
  if (call_line_parse(text, &line)) {
    mutate(&line);
    char *mutant = call_line_text(&line);
    case_arguments_free(&line.arguments);
    size_t length = strlen(mutant);
    if (length <= most)
      memcpy(data, mutant, size = length);
    free(mutant);
  }
  free(text);
  return size;
}

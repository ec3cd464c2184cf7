/* Reads `((arguments), {keywords})`. The grammar has no recursion, so nesting has a fixed limit. */
#include "cases/names.h"
#include "cases/scanner.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGUMENTS = 64, MAX_LIST = 1 << 22 };

typedef bool item_parser(scanner *in, void *into);

/* Reads items up to and including `close`. A comma may follow the last. */
static bool parse_items(scanner *in, const char *close, item_parser *parse_item, void *into) {
  while (!scan_accept(in, close)) {
    if (!parse_item(in, into))
      return false;
    if (!scan_accept(in, ","))
      return scan_expect(in, close);
  }
  return true;
}

/* Reads a list or a tuple. */
static bool parse_sequence(scanner *in, item_parser *parse_item, void *into) {
  if (scan_accept(in, "["))
    return parse_items(in, "]", parse_item, into);
  if (scan_accept(in, "("))
    return parse_items(in, ")", parse_item, into);
  return scan_expected(in, "a list");
}

static bool at_sequence(scanner *in) {
  return scan_peek(in) == '[' || scan_peek(in) == '(';
}

typedef struct number_list {
  case_number *numbers;
  size_t count, capacity;
  unsigned kinds;   /* Bit 1 << kind for each kind among them. */
  bool takes_pairs; /* [re, im] */
} number_list;

static bool parse_pair(scanner *in, case_number *number) {
  case_number imaginary;
  if (!scan_number(in, number) || !scan_expect(in, ",") || !scan_number(in, &imaginary))
    return false;
  number->imaginary = imaginary.real;
  return scan_expect(in, "]");
}

static bool parse_list_number(scanner *in, void *into) {
  number_list *list = into;
  if (list->count == MAX_LIST)
    return problem_set(in->why, "a list has at most %d numbers", MAX_LIST);
  list->numbers = grow_array(list->numbers, &list->capacity, list->count + 1, sizeof(case_number));
  case_number *number = &list->numbers[list->count++];
  if (list->takes_pairs && scan_accept(in, "["))
    return parse_pair(in, number);
  clops_kind kind = scan_number(in, number);
  list->kinds |= 1U << kind;
  return kind != CLOPS_KIND_DEFAULT;
}

static bool parse_size(scanner *in, int64_t *size) {
  scanner start = *in;
  case_number number;
  if (scan_number(in, &number) != CLOPS_KIND_INT || number.integer < 0) {
    *in = start;
    return scan_expected(in, "an integer from 0 to 2^63 - 1");
  }
  *size = number.integer;
  return true;
}

typedef struct size_list {
  int64_t *sizes;
  int32_t count;
} size_list;

static bool parse_list_size(scanner *in, void *into) {
  size_list *list = into;
  if (list->count == CLOPS_MAX_RANK)
    return problem_set(in->why, "a tensor has at most %d dimensions", CLOPS_MAX_RANK);
  return parse_size(in, &list->sizes[list->count++]);
}

static bool accept_named_value(scanner *in, clops_value *value) {
  scan_peek(in);
  size_t length = name_length(in->at);
  if (!named_value_find(in->at, length, value))
    return false;
  in->at += length;
  return true;
}

static bool parse_dtype(scanner *in, clops_dtype *dtype) {
  scanner start = *in;
  clops_value value;
  if (!accept_named_value(in, &value) || value.kind != CLOPS_KIND_DTYPE) {
    *in = start;
    return scan_expected(
        in, "a dtype (f16, bf16, f32, f64, i64, i32, i16, i8, u8, b8, c32, c64, c128)");
  }
  *dtype = value.as.dtype;
  return true;
}

/* What may follow a tensor's dtype, each once. */
typedef struct tensor_options {
  case_tensor *tensor;
  bool has_stride, has_offset;
} tensor_options;

static bool parse_stride(scanner *in, tensor_options *options) {
  if (scan_accept(in, "None"))
    return true;
  scanner start = *in;
  clops_tensor *layout = &options->tensor->layout;
  size_list stride = {layout->stride, 0};
  options->has_stride = true;
  if (!parse_sequence(in, parse_list_size, &stride))
    return false;
  if (stride.count == layout->rank)
    return true;
  *in = start;
  return problem_set(in->why, "%d strides for %d dimensions", stride.count, layout->rank);
}

static bool parse_data(scanner *in, case_tensor *tensor) {
  number_list list = {.takes_pairs = tensor->layout.dtype >= CLOPS_C32};
  bool parsed = parse_sequence(in, parse_list_number, &list);
  tensor->has_data = true;
  tensor->data = list.numbers;
  tensor->data_count = list.count;
  return parsed;
}

static bool parse_tensor_option(scanner *in, void *into) {
  tensor_options *options = into;
  if (!options->has_stride && scan_accept(in, "stride"))
    return scan_expect(in, "=") && parse_stride(in, options);
  if (!options->has_stride && (at_sequence(in) || starts_with(in->at, "None")))
    return parse_stride(in, options);
  if (!options->has_offset && scan_accept(in, "offset")) {
    options->has_offset = true;
    return scan_expect(in, "=") && parse_size(in, &options->tensor->layout.offset);
  }
  if (!options->tensor->has_data && scan_accept(in, "data"))
    return scan_expect(in, "=") && parse_data(in, options->tensor);
  return scan_expected(in, "`stride=`, `offset=` or `data=`, each at most once");
}

static bool complete_tensor(case_tensor *tensor, bool has_stride, problem *why) {
  clops_tensor dense = tensor->layout;
  bool fits = case_row_major(&dense);
  if (!has_stride)
    tensor->layout = dense;
  uint64_t bytes = case_storage_bytes(&tensor->layout);
  if (!fits || bytes > INT64_MAX)
    return problem_set(why, "this tensor's size does not fit in 64 bits");
  uint64_t needed = bytes / clops_dtype_size(tensor->layout.dtype);
  if (tensor->has_data && tensor->data_count < needed)
    return problem_set(why, "this tensor reaches %" PRIu64 " elements, but its data has %zu",
                       needed, tensor->data_count);
  return true;
}

static bool parse_tensor(scanner *in, case_tensor *tensor) {
  scan_peek(in);
  scanner start = *in;
  size_list shape = {tensor->layout.shape, 0};
  if (!scan_accept(in, "T"))
    return scan_expected(in, "a tensor or None");
  if (!scan_expect(in, "(") || !parse_sequence(in, parse_list_size, &shape) ||
      !scan_expect(in, ",") || !parse_dtype(in, &tensor->layout.dtype))
    return false;
  tensor->layout.rank = shape.count;
  tensor_options options = {.tensor = tensor};
  if (scan_accept(in, ",") ? !parse_items(in, ")", parse_tensor_option, &options)
                           : !scan_expect(in, ")"))
    return false;
  if (complete_tensor(tensor, options.has_stride, in->why))
    return true;
  *in = start;
  return false;
}

typedef struct tensor_list {
  case_value *value;
  size_t capacity;
} tensor_list;

static bool parse_list_tensor(scanner *in, void *into) {
  tensor_list *list = into;
  case_value *value = list->value;
  if (value->tensor_count == MAX_TENSORS)
    return problem_set(in->why, "a list has at most %d tensors", MAX_TENSORS);
  value->tensors =
      grow_array(value->tensors, &list->capacity, value->tensor_count + 1, sizeof(case_tensor));
  case_tensor *tensor = &value->tensors[value->tensor_count++];
  *tensor = (case_tensor){0};
  return scan_accept(in, "None") || parse_tensor(in, tensor);
}

static void store_numbers(const number_list *list, case_value *value) {
  if (list->kinds & 1U << CLOPS_KIND_FLOAT) {
    double *floats = allocate(list->count, sizeof *floats);
    for (size_t i = 0; i < list->count; i++)
      floats[i] = list->numbers[i].real;
    value->value = (clops_value){CLOPS_KIND_FLOATS, {.floats = {floats, list->count}}};
    return;
  }
  int64_t *ints = allocate(list->count, sizeof *ints);
  for (size_t i = 0; i < list->count; i++)
    ints[i] = list->numbers[i].integer;
  value->value = (clops_value){CLOPS_KIND_INTS, {.ints = {ints, list->count}}};
  value->booleans = list->kinds == 1U << CLOPS_KIND_BOOL;
}

/* The first element tells a list of tensors from one of numbers. */
static bool parse_list(scanner *in, case_value *value) {
  scanner first = {in->at + 1, in->why};
  if (scan_accept(&first, "T") || scan_accept(&first, "None")) {
    value->value.kind = CLOPS_KIND_TENSORS;
    return parse_sequence(in, parse_list_tensor, &(tensor_list){value, 0});
  }
  number_list list = {0};
  bool parsed = parse_sequence(in, parse_list_number, &list);
  if (parsed)
    store_numbers(&list, value);
  free(list.numbers);
  return parsed;
}

static bool parse_string(scanner *in, clops_value *value) {
  *value = (clops_value){CLOPS_KIND_STRING, {.string = scan_string(in)}};
  return value->as.string != NULL;
}

static bool parse_scalar(scanner *in, clops_value *value) {
  scanner start = *in;
  case_number number;
  value->kind = scan_number(in, &number);
  if (value->kind == CLOPS_KIND_FLOAT)
    value->as.real = number.real;
  else if (value->kind != CLOPS_KIND_DEFAULT)
    value->as.integer = number.integer;
  else if (in->at == start.at && strspn(start.at, "0123456789") == 0)
    scan_expected(in, "a tensor, number, list, string, dtype or None");
  return value->kind != CLOPS_KIND_DEFAULT;
}

static bool parse_value(scanner *in, case_value *value) {
  char next = scan_peek(in);
  if (at_sequence(in))
    return parse_list(in, value);
  if (next == '\'' || next == '"')
    return parse_string(in, &value->value);
  if (next == 'T' && name_length(in->at) == 1) {
    value->value.kind = CLOPS_KIND_TENSOR;
    return parse_list_tensor(in, &(tensor_list){value, 0});
  }
  if (scan_accept(in, "None")) {
    value->value.kind = CLOPS_KIND_NONE;
    return true;
  }
  if (scan_accept(in, "torch.device"))
    return scan_expect(in, "(") && parse_string(in, &value->value) && scan_expect(in, ")");
  if (!accept_named_value(in, &value->value))
    return parse_scalar(in, &value->value);
  if (value->value.kind == CLOPS_KIND_STRING)
    value->value.as.string = copy_string(value->value.as.string);
  return true;
}

static case_value *add_value(scanner *in, case_arguments *arguments) {
  if (arguments->count == MAX_ARGUMENTS) {
    problem_set(in->why, "a case has at most %d arguments", MAX_ARGUMENTS);
    return NULL;
  }
  case_value *value = &arguments->values[arguments->count++];
  *value = (case_value){0};
  return value;
}

static bool parse_positional(scanner *in, void *into) {
  case_value *value = add_value(in, into);
  return value && parse_value(in, value);
}

static bool parse_keyword(scanner *in, void *into) {
  case_value *value = add_value(in, into);
  if (!value)
    return false;
  value->keyword = scan_string(in);
  return value->keyword && scan_expect(in, ":") && parse_value(in, value);
}

static bool parse_arguments(scanner *in, case_arguments *arguments) {
  if (!scan_accept(in, "(") || !at_sequence(in))
    return scan_expected(in, "`((arguments), {keywords})`");
  if (!parse_sequence(in, parse_positional, arguments) || !scan_expect(in, ",") ||
      !scan_expect(in, "{") || !parse_items(in, "}", parse_keyword, arguments) ||
      !scan_expect(in, ")"))
    return false;
  return !scan_peek(in) || scan_expected(in, "the end of the arguments");
}

bool case_arguments_parse_at(const char *text, case_arguments *arguments, size_t *at,
                             problem *why) {
  case_value values[MAX_ARGUMENTS];
  case_arguments found = {values, 0};
  scanner in = {text, why};
  bool parsed = parse_arguments(&in, &found);
  *arguments = (case_arguments){copy_memory(values, found.count, sizeof *values), found.count};
  *at = (size_t)(in.at - text);
  if (!parsed)
    case_arguments_free(arguments);
  return parsed;
}

bool case_arguments_parse(const char *text, case_arguments *arguments, problem *why) {
  size_t at;
  return case_arguments_parse_at(text, arguments, &at, why) ||
         problem_set(why, "column %zu: %s", at + 1, why->text);
}

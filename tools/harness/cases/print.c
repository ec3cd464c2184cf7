/* Writes arguments in the notation that parse.c reads. */
#include "cases/names.h"
#include "cases/scanner.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Prints 0.1 as such, and all 17 digits only of a number that needs them. */
static void print_real(text_buffer *text, double value) {
  if (!isfinite(value)) {
    text_printf(text, "%s", isnan(value) ? "nan" : value < 0 ? "-inf" : "inf");
    return;
  }
  size_t start = text->length;
  for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
    text->length = start;
    text_real(text, value, digits);
    problem ignored;
    case_number again;
    if (scan_number(&(scanner){text->data + start, &ignored}, &again) && again.real == value)
      return;
  }
}

static void print_integer(text_buffer *text, int64_t value, bool is_boolean) {
  if (is_boolean)
    text_printf(text, "%s", value ? "True" : "False");
  else
    text_printf(text, "%" PRId64, value);
}

static void print_comma(text_buffer *text, size_t index) {
  text_printf(text, "%s", index ? ", " : "");
}

static void print_integers(text_buffer *text, const int64_t *values, size_t count, bool booleans) {
  for (size_t i = 0; i < count; i++) {
    print_comma(text, i);
    print_integer(text, values[i], booleans);
  }
}

static void print_string(text_buffer *text, const char *string) {
  text_printf(text, "'");
  for (; *string; string++)
    text_printf(text, "%s%c", strchr("'\\", *string) ? "\\" : "", *string);
  text_printf(text, "'");
}

static void print_number(text_buffer *text, const case_number *number) {
  if (number->imaginary != 0) {
    text_printf(text, "[");
    print_real(text, number->real);
    text_printf(text, ", ");
    print_real(text, number->imaginary);
    text_printf(text, "]");
  } else if (number->is_integer) {
    print_integer(text, number->integer, false);
  } else {
    print_real(text, number->real);
  }
}

static void print_tensor(text_buffer *text, const case_tensor *tensor) {
  const clops_tensor *layout = &tensor->layout;
  if (layout->dtype == CLOPS_NO_DTYPE) {
    text_printf(text, "None");
    return;
  }
  size_t rank = (size_t)layout->rank;
  text_printf(text, "T([");
  print_integers(text, layout->shape, rank, false);
  text_printf(text, "], %s", clops_dtype_name(layout->dtype));
  clops_tensor dense = *layout;
  case_row_major(&dense);
  if (memcmp(dense.stride, layout->stride, rank * sizeof(int64_t)) != 0) {
    text_printf(text, ", stride=(");
    print_integers(text, layout->stride, rank, false);
    text_printf(text, "%s)", rank == 1 ? "," : "");
  }
  if (layout->offset)
    text_printf(text, ", offset=%" PRId64, layout->offset);
  if (tensor->has_data) {
    text_printf(text, ", data=[");
    for (size_t i = 0; i < tensor->data_count; i++) {
      print_comma(text, i);
      print_number(text, &tensor->data[i]);
    }
    text_printf(text, "]");
  }
  text_printf(text, ")");
}

static void print_list(text_buffer *text, const case_value *list) {
  const clops_value *value = &list->value;
  text_printf(text, "[");
  if (value->kind == CLOPS_KIND_INTS)
    print_integers(text, value->as.ints.data, value->as.ints.count, list->booleans);
  for (size_t i = 0; value->kind == CLOPS_KIND_FLOATS && i < value->as.floats.count; i++) {
    print_comma(text, i);
    print_real(text, value->as.floats.data[i]);
  }
  for (size_t i = 0; i < list->tensor_count; i++) {
    print_comma(text, i);
    print_tensor(text, &list->tensors[i]);
  }
  text_printf(text, "]");
}

static void print_value(text_buffer *text, const case_value *argument) {
  const clops_value *value = &argument->value;
  const char *name = named_value_name(value);
  if (name) {
    text_printf(text, "%s", name);
    return;
  }
  switch (value->kind) {
  case CLOPS_KIND_BOOL:
  case CLOPS_KIND_INT:
    print_integer(text, value->as.integer, value->kind == CLOPS_KIND_BOOL);
    break;
  case CLOPS_KIND_FLOAT: print_real(text, value->as.real); break;
  case CLOPS_KIND_STRING: print_string(text, value->as.string); break;
  case CLOPS_KIND_TENSOR: print_tensor(text, argument->tensors); break;
  case CLOPS_KIND_INTS:
  case CLOPS_KIND_FLOATS:
  case CLOPS_KIND_TENSORS: print_list(text, argument); break;
  default: text_printf(text, "None");
  }
}

char *case_arguments_text(const case_arguments *arguments) {
  text_buffer text = {0};
  const case_value *values = arguments->values;
  size_t i = 0;
  text_printf(&text, "((");
  for (; i < arguments->count && (!values[i].keyword || values[i].was_positional); i++) {
    print_comma(&text, i);
    print_value(&text, &values[i]);
  }
  text_printf(&text, "%s), {", i == 1 ? "," : "");
  for (size_t printed = 0; i < arguments->count; i++) {
    if (values[i].was_omitted)
      continue;
    print_comma(&text, printed++);
    print_string(&text, values[i].keyword);
    text_printf(&text, ": ");
    print_value(&text, &values[i]);
  }
  text_printf(&text, "})");
  return text.data;
}

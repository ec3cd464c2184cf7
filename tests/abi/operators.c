/* Prints what the library promises about calls by name, in the form of the ABI baseline. */
#include <clops/clops.h>

#include <inttypes.h>
#include <stdio.h>

static void print_members(uint32_t set) {
  printf(" |");
  for (int member = 0; member < 32; member++)
    if (set >> member & 1)
      printf(" %d", member);
  printf("\n");
}

static void print_default(const clops_value *value) {
  switch (value->kind) {
  case CLOPS_KIND_DEFAULT: break;
  case CLOPS_KIND_NONE: printf("=None"); break;
  case CLOPS_KIND_BOOL: printf("=%s", value->as.integer ? "True" : "False"); break;
  case CLOPS_KIND_INT: printf("=%" PRId64, value->as.integer); break;
  case CLOPS_KIND_FLOAT: printf("=float(%.17g)", value->as.real); break;
  case CLOPS_KIND_STRING: printf("='%s'", value->as.string); break;
  case CLOPS_KIND_DTYPE: printf("=%s", clops_dtype_name(value->as.dtype)); break;
  case CLOPS_KIND_MEMORY_FORMAT: printf("=memory_format(%d)", value->as.memory_format); break;
  default: /* A list. */
    printf("=[");
    for (size_t i = 0; i < value->as.ints.count; i++)
      if (value->kind == CLOPS_KIND_FLOATS)
        printf("%s%.17g", i ? "," : "", value->as.floats.data[i]);
      else
        printf("%s%" PRId64, i ? "," : "", value->as.ints.data[i]);
    printf("]");
  }
}

static void print_parameter(const char *op, const char *role, size_t index,
                            const clops_parameter *parameter) {
  printf("%s %s %zu: %s", op, role, index, parameter->name);
  print_default(&parameter->fallback);
  printf(", flags %" PRIu32 ", kinds", parameter->flags);
  print_members(parameter->kinds);
}

static void print_operator(const clops_operator *op) {
  const char *name = clops_operator_name(op);
  const clops_parameter *parameter = NULL;
  size_t required = 0, results = 0;
  for (size_t i = 0; (parameter = clops_operator_argument(op, i)); i++) {
    print_parameter(name, "argument", i, parameter);
    required += parameter->fallback.kind == CLOPS_KIND_DEFAULT;
  }
  for (; (parameter = clops_operator_result(op, results)); results++)
    print_parameter(name, "result", results, parameter);
  if (clops_operator_function(op))
    printf("%s is %s\n", name, clops_operator_function(op));
  printf("%s needs %zu, gives %zu, dtypes", name, required, results);
  print_members(clops_operator_dtypes(op));
}

int main(void) {
  for (size_t i = 0; clops_operator_at(i); i++)
    print_operator(clops_operator_at(i));
  return 0;
}

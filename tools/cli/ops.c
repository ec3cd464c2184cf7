/* `clops ops`: the operators' ATen names, one a line, or the page docs/operators.md. */
#include "cli/commands.h"
#include "cli/dataset_operators.h"

#include <clops/clops.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char page_head[] =
    "# Operators\n"
    "\n"
    "`make docs` writes this page from `clops ops --markdown`.\n"
    "\n"
    "Every operator can be called by its ATen name. The typed functions are documented in\n"
    "[include/clops/ops/](../include/clops/ops); a name that PyTorch has dropped has none.\n"
    "\n"
    "The dtypes are those that the first tensor may have, masks and indices aside. Other\n"
    "arguments can narrow them, as in PyTorch. *Integers* are u8, i8, i16, i32 and i64. *Floats*\n"
    "are f16, bf16, f32 and f64. *Complex* is c32, c64 and c128. *Fp8* is f8_e4m3 and f8_e5m2.\n"
    "f64 arithmetic needs a device that has it.\n";

static void print_dtypes(uint32_t set) {
  static const struct {
    const char *name;
    clops_dtype first, last;
  } groups[] = {{"b8", CLOPS_B8, CLOPS_B8},
                {"integers", CLOPS_U8, CLOPS_I64},
                {"floats", CLOPS_F16, CLOPS_F64},
                {"complex", CLOPS_C32, CLOPS_C128},
                {"fp8", CLOPS_F8_E4M3, CLOPS_F8_E5M2}};
  const char *joint = "";
  for (size_t i = 0; i < COUNT_OF(groups); i++) {
    uint32_t members = (2U << groups[i].last) - (1U << groups[i].first);
    bool is_whole = (set & members) == members;
    clops_dtype last = is_whole ? groups[i].first : groups[i].last;
    for (clops_dtype dtype = groups[i].first; dtype <= last; dtype++)
      if (set >> dtype & 1) {
        printf("%s%s", joint, is_whole ? groups[i].name : clops_dtype_name(dtype));
        joint = ", ";
      }
  }
}

static void print_row(const clops_operator *op) {
  const char *function = clops_operator_function(op);
  printf("| `%s` | ", clops_operator_name(op));
  if (function)
    printf("`%s` ", function);
  printf("| ");
  print_dtypes(clops_operator_dtypes(op));
  printf(" |\n");
}

static int compare_names(const void *a, const void *b) {
  return strcmp(clops_operator_name(clops_operator_at(*(const size_t *)a)),
                clops_operator_name(clops_operator_at(*(const size_t *)b)));
}

static bool is_in_dataset(const char *name) {
  const char *found = strstr(dataset_operators->text, name);
  while (found && found[strlen(name)] != '\n')
    found = strstr(found + 1, name);
  return found != NULL;
}

static void print_table(const char *heading, const size_t *order, size_t count, bool of_dataset) {
  printf("\n## %s\n\n| operator | typed function | dtypes |\n|---|---|---|\n", heading);
  for (size_t i = 0; i < count; i++)
    if (is_in_dataset(clops_operator_name(clops_operator_at(order[i]))) == of_dataset)
      print_row(clops_operator_at(order[i]));
}

int command_ops(bool as_markdown) {
  size_t count = 0;
  while (clops_operator_at(count))
    count++;
  size_t *order = allocate(count, sizeof *order);
  for (size_t i = 0; i < count; i++)
    order[i] = i;
  qsort(order, count, sizeof *order, compare_names);
  if (as_markdown) {
    (void)fputs(page_head, stdout);
    print_table("The 180 operators of the dataset", order, count, true);
    print_table("Other operators that models need", order, count, false);
  }
  for (size_t i = 0; i < count && !as_markdown; i++)
    puts(clops_operator_name(clops_operator_at(order[i])));
  free(order);
  return EXIT_ALL_WELL;
}

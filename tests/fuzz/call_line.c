/* Reads and writes the lines of the call fuzzer's inputs. */
#include "call_line.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Ends the text at its first tab, and returns what follows, or NULL. */
static char *cut_at_tab(char *text) {
  char *tab = text ? strchr(text, '\t') : NULL;
  if (tab)
    *tab++ = '\0';
  return tab;
}

bool call_line_parse(char *text, call_line *line) {
  char *arguments = cut_at_tab(text), *rest = cut_at_tab(arguments);
  *line = (call_line){.damage.is_done = rest != NULL};
  int64_t *numbers[] = {&line->damage.tensor, &line->damage.field, &line->damage.value};
  for (size_t i = 0; rest && i < COUNT_OF(numbers); i++)
    *numbers[i] = strtoll(rest, &rest, 10);
  problem why;
  if (!arguments || clops_operator_find(text, &line->op) != CLOPS_OK ||
      !case_arguments_parse(arguments, &line->arguments, &why))
    return false;
  if (case_arguments_bind(&line->arguments, line->op, &why))
    return true;
  case_arguments_free(&line->arguments);
  return false;
}

char *call_line_text(const call_line *line) {
  text_buffer text = {0};
  char *arguments = case_arguments_text(&line->arguments);
  text_printf(&text, "%s\t%s", clops_operator_name(line->op), arguments);
  free(arguments);
  damage harm = line->damage;
  if (harm.is_done)
    text_printf(&text, "\t%" PRId64 " %" PRId64 " %" PRId64, harm.tensor, harm.field, harm.value);
  return text.data;
}

void damage_apply(damage harm, case_call *call) {
  if (!harm.is_done || call->tensor_count == 0)
    return;
  clops_tensor *tensor = &call->tensors[(uint64_t)harm.tensor % call->tensor_count];
  uint64_t field = (uint64_t)harm.field % TENSOR_FIELDS;
  if (field == 0)
    tensor->dtype = (clops_dtype)harm.value;
  else if (field == 1)
    tensor->rank = (int32_t)harm.value;
  else if (field == 2)
    tensor->offset = harm.value;
  else if (field - 3 < CLOPS_MAX_RANK)
    tensor->shape[field - 3] = harm.value;
  else
    tensor->stride[field - 3 - CLOPS_MAX_RANK] = harm.value;
}

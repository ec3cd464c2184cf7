/* Any bytes as a case file. */
#include "cases/decode.h"
#include "cases/rows.h"
#include "fuzzer.h"

#include <string.h>

/* The message begins "file:LINE:COLUMN: ", and the text has that line. */
static void expect_position(const char *message, const char *text) {
  EXPECT(starts_with(message, "file:"));
  char *end = NULL;
  size_t line = strtoul(message + strlen("file:"), &end, 10);
  EXPECT(line > 0 && *end == ':');
  size_t column = strtoul(end + 1, &end, 10);
  EXPECT(column > 0 && starts_with(end, ": "));
  for (; line > 1; line--) {
    text = strchr(text, '\n');
    EXPECT(text++);
  }
  EXPECT(column <= strcspn(text, "\n") + 1);
}

static void expect_round_trip(const case_arguments *arguments) {
  char *printed = case_arguments_text(arguments);
  case_arguments parsed;
  problem why;
  EXPECT(case_arguments_parse(printed, &parsed, &why));
  char *printed_again = case_arguments_text(&parsed);
  EXPECT(strcmp(printed, printed_again) == 0);
  case_arguments_free(&parsed);
  free(printed);
  free(printed_again);
}

/* A byte-order mark and CRLF change nothing. */
static void expect_same_from_windows(const char *text) {
  text_buffer saved = {0};
  text_printf(&saved, "\xEF\xBB\xBF");
  for (const char *at = text; *at; at++)
    text_append(&saved, *at == '\n' ? "\r\n" : at, *at == '\n' ? 2 : 1);
  problem why;
  char *again = decode_text(saved.data, saved.length, &why);
  EXPECT(again && strcmp(again, text) == 0);
  free(again);
  free(saved.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  problem why;
  char *text = decode_text((const char *)data, size, &why);
  if (!text)
    return 0;
  expect_same_from_windows(text);
  case_list list = {0};
  if (!read_rows(&list, text, "file", "model", &why))
    expect_position(why.text, text);
  case_list_make_distinct(&list);
  case_list_sample(&list, 2);
  for (size_t i = 0; i < list.count; i++) {
    const clops_operator *op = NULL;
    expect_round_trip(&list.cases[i].arguments);
    if (clops_operator_find(list.cases[i].op, &op) == CLOPS_OK)
      case_arguments_bind(&list.cases[i].arguments, op, &why);
  }
  case_list_free(&list);
  free(text);
  return 0;
}

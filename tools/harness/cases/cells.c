/* Splits a line of a table into cells. */
#include "cases/cells.h"

#include <string.h>

static bool is_blank(char c) {
  return c == ' ' || c == '\t';
}

static bool ends_cell(char c, char delimiter) {
  return c == delimiter || c == '\n' || c == '\0';
}

static const char *past_blanks(const char *at, char delimiter) {
  while (is_blank(*at) && *at != delimiter)
    at++;
  return at;
}

cell trimmed_cell(const char *start, const char *end) {
  while (start < end && is_blank(*start))
    start++;
  while (end > start && is_blank(end[-1]))
    end--;
  return (cell){start, (size_t)(end - start), false};
}

/* The quote that closes the cell opened at `open`, or NULL if this is no quoted cell after all. */
static const char *closing_quote(const char *open, char delimiter) {
  const char *quote = strchr(open + 1, '"');
  while (quote && quote[1] == '"')
    quote = strchr(quote + 2, '"');
  return quote && ends_cell(*past_blanks(quote + 1, delimiter), delimiter) ? quote : NULL;
}

/* Where the parenthesis at `open` closes, or failing that where the line or a tab ends it. */
static const char *closing_parenthesis(const char *open) {
  size_t depth = 0;
  char quote = '\0';
  const char *at = open;
  for (; !ends_cell(*at, '\t'); at++) {
    if (quote) {
      if (*at == quote && at[-1] != '\\')
        quote = '\0';
    } else if (*at == '\'' || *at == '"') {
      quote = *at;
    } else if (*at == '(') {
      depth++;
    } else if (*at == ')' && --depth == 0) {
      break;
    }
  }
  return at;
}

/* Returns the delimiter or line end that follows the cell. */
static const char *read_cell(const char *at, char delimiter, cell *found) {
  const char *start = past_blanks(at, delimiter);
  const char *quote = *start == '"' ? closing_quote(start, delimiter) : NULL;
  if (quote) {
    *found = trimmed_cell(start + 1, quote);
    found->quoted = true;
    return past_blanks(quote + 1, delimiter);
  }
  const char *end = starts_with(start, "(") ? closing_parenthesis(start) : start;
  while (!ends_cell(*end, delimiter))
    end++;
  *found = trimmed_cell(start, end);
  return end;
}

void split_cells(const char *line, char delimiter, cell_row *row) {
  row->count = 0;
  for (const char *at = line;; at = row->end + 1) {
    cell found;
    row->end = read_cell(at, delimiter, &found);
    bool is_padding = delimiter == ' ' && found.length == 0;
    if (!is_padding)
      row->cells[row->count++] = found;
    if (row->count == MAX_CELLS) /* Else quoted line ends could lead from each line to the last. */
      row->end += strcspn(row->end, "\n");
    if (ends_cell(*row->end, '\n'))
      return;
  }
}

static size_t next_character(cell source, size_t at) {
  return at + (source.quoted && source.start[at] == '"' ? 2 : 1);
}

char *cell_text(cell source) {
  char *text = allocate(source.length + 1, 1), *next = text;
  for (size_t at = 0; at < source.length; at = next_character(source, at))
    *next++ = source.start[at];
  return text;
}

const char *cell_position(cell source, size_t offset) {
  size_t at = 0;
  for (; offset > 0; offset--)
    at = next_character(source, at);
  return source.start + at;
}

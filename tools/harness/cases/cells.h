/* Splits a line of a table into cells. */
#ifndef CASES_CELLS_H
#define CASES_CELLS_H

#include "cases/support.h"

enum { MAX_CELLS = 256 };

/* A stretch of the file's text, less the spaces and quotes round it. */
typedef struct cell {
  const char *start;
  size_t length;
  bool quoted; /* Its own quotes are doubled. */
} cell;

typedef struct cell_row {
  cell cells[MAX_CELLS];
  size_t count;
  const char *end; /* Of the line, or of a later one if a quoted cell holds line ends. */
} cell_row;

/* A delimiter counts neither in a quoted cell nor in the brackets of one that begins with `(`. */
void split_cells(const char *line, char delimiter, cell_row *row);

/* From `start` to `end`, less the spaces round it. */
cell trimmed_cell(const char *start, const char *end);

/* The caller frees the text. */
char *cell_text(cell source);

/* Where in the file the character at `offset` of cell_text stands. */
const char *cell_position(cell source, size_t offset);

#endif

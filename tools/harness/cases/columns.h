/* Tells which cell of a table's row is which, by a header's names or by what the cells hold. */
#ifndef CASES_COLUMNS_H
#define CASES_COLUMNS_H

#include "cases/cells.h"

typedef enum column { COLUMN_OP, COLUMN_ARGS, COLUMN_MODEL, COLUMN_CALLS, COLUMN_COUNT } column;

/* The index of each column's cell, or MAX_CELLS if there is none. */
typedef struct columns {
  size_t index[COLUMN_COUNT];
} columns;

/* Each returns whether it found both the operator and the arguments. */
bool columns_from_header(const cell_row *row, columns *found);
bool columns_from_content(const cell_row *row, columns *found);

/* The row's cell in a column; an empty one at its end if it has none. */
cell column_cell(const cell_row *row, const columns *layout, column which);

/* Whether the cell is one name, such as aten.mul.Tensor or mul. */
bool cell_is_name(cell source);

/* Whether the text begins with a name that can only be an operator's. */
bool begins_with_operator(const char *text);

#endif

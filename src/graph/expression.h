/* Reading the expressions of the map engine, and writing steps as statements. */
#ifndef GRAPH_EXPRESSION_H
#define GRAPH_EXPRESSION_H

#include "core/text.h"
#include "graph/region.h"

/* What a kernel calls a step's value. */
typedef struct step_name {
  char text[24];
} step_name;

/*
 * Whether it may use cl/map/functions.cl. A program has those functions for one dtype, so all such
 * steps of a region must agree on `common`.
 */
bool needs_common(const char *expression);

/* A rough count, by the dearest function that it calls. */
int instructions_of(const char *expression);

/* Adds a reduction's finishing expression, with a for its total and b, c... for its inputs. */
void add_finish(text *out, const char *expression);

/* Declares a computed step under its name. It is one line of a macro. */
void add_statement(text *out, const region *work, int index, const step_name *names);

#endif

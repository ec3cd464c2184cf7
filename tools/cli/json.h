/* Writes JSON. */
#ifndef CLI_JSON_H
#define CLI_JSON_H

#include <cjson/cJSON.h>
#include <stdio.h>

/* Makes cJSON exit with a message when memory runs out, so that no field is silently lost. */
void json_set_up(void);

void json_print_line(FILE *stream, const cJSON *json);

#endif

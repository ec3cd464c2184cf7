/* Writes JSON. */
#include "cli/json.h"

#include "cases/support.h"

#include <stdlib.h>

static void *allocate_bytes(size_t size) {
  return allocate(size, 1);
}

void json_set_up(void) {
  cJSON_InitHooks(&(cJSON_Hooks){allocate_bytes, free});
}

void json_print_line(FILE *stream, const cJSON *json) {
  char *text = cJSON_PrintUnformatted(json);
  (void)fprintf(stream, "%s\n", text ? text : "{\"error\":\"too large to print\"}");
  free(text);
}

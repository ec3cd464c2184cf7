/* A temporary folder for the test device's tuning file. */
#include "tuning_home.h"

#include "fixtures.h"
#include "run_clops.h"

#include <cjson/cJSON.h>

clops_context *open_in(const home *place, uint64_t flags, const char *settings) {
  char *old = override_variable("CLOPS_NO_TUNING_FILE", NULL);
  clops_context *context = open_context((clops_context_options){
      .flags = flags, .tuning = settings, .tuning_dir = place->folder.paths[0]});
  restore_variable("CLOPS_NO_TUNING_FILE", old);
  return context;
}

clops_context *open_for_tuning(const home *place) {
  return open_in(place, CLOPS_CONTEXT_TUNING, "");
}

home make_home(const char *contents) {
  home place = {.folder = scratch_create()};
  clops_context *context = open_for_tuning(&place);
  const char *name = strrchr(clops_tuning_path(context), '/') + 1;
  place.path =
      contents ? scratch_write(&place.folder, name, contents) : scratch_path(&place.folder, name);
  clops_context_release(context);
  return place;
}

static char contents_read[MAX_OUTPUT];

const char *contents_of(const char *path) {
  read_output(path, contents_read);
  return contents_read;
}

const char *compact_contents_of(const char *path) {
  read_output(path, contents_read);
  cJSON_Minify(contents_read);
  return contents_read;
}

/* Opens and closes a run: its cases, its device and its JSON file. */
#include "cli/devices.h"
#include "cli/json.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* A pattern may leave out the "aten.". */
static bool matches(const char *glob, const char *op) {
  return fnmatch(glob, op, 0) == 0 ||
         (starts_with(op, "aten.") && fnmatch(glob, op + strlen("aten."), 0) == 0);
}

static void keep_operators(case_list *list, const cli_options *options) {
  bool *keep = allocate(list->count, sizeof *keep);
  for (size_t g = 0; g < options->op_glob_count; g++) {
    bool used = false;
    for (size_t i = 0; i < list->count; i++)
      if (matches(options->op_globs[g], list->cases[i].op))
        keep[i] = used = true;
    if (!used)
      complain("--op '%s' matches no case; operators have names such as %s", options->op_globs[g],
               list->cases[0].op);
  }
  case_list_keep(list, keep);
  free(keep);
}

static void keep_shard(case_list *list, const cli_options *options) {
  bool *keep = allocate(list->count, sizeof *keep);
  for (size_t i = 0; i < list->count; i++)
    keep[i] = i % options->shard_count == options->shard - 1;
  case_list_keep(list, keep);
  free(keep);
}

static int load_cases(case_list *list, const cli_options *options, bool distinct) {
  problem why;
  for (size_t i = 0; i < options->path_count; i++)
    if (!case_list_read(list, options->paths[i], &why))
      return complain("%s", why.text);
  if (options->op_glob_count)
    keep_operators(list, options);
  if (list->count == 0)
    return EXIT_BAD_INPUT;
  if (distinct)
    case_list_make_distinct(list);
  if (options->sample)
    case_list_sample(list, options->sample);
  keep_shard(list, options);
  return EXIT_ALL_WELL;
}

static int open_device(cli_run *run) {
  clops_context_options options = {.size = sizeof options,
                                   .flags = run->is_timed ? CLOPS_CONTEXT_PROFILING : 0,
                                   .device = run->options->device};
  size_t index;
  run->device.size = sizeof run->device;
  if (clops_device_find(options.device, &index) != CLOPS_OK ||
      clops_context_create(&options, &run->context) != CLOPS_OK ||
      clops_context_device(run->context, &run->device) != CLOPS_OK)
    return complain("%s", clops_last_error());
  print_device_advice();
  (void)fprintf(run->notes, "Device %zu: ", index);
  print_device(run->notes, &run->device);
  (void)fflush(run->notes);
  run->report = cJSON_CreateObject();
  run->device_json = device_to_json(index, &run->device);
  cJSON_AddStringToObject(run->report, "version", clops_version());
  cJSON_AddItemToObject(run->report, "device", run->device_json);
  cJSON_AddArrayToObject(run->report, "cases");
  return EXIT_ALL_WELL;
}

int run_open(cli_run *run, const cli_options *options, unsigned flags) {
  bool json_to_output = options->json && strcmp(options->json, "-") == 0;
  bool every_row = flags & RUN_EVERY_ROW;
  *run = (cli_run){.options = options,
                   .notes = json_to_output || every_row ? stderr : stdout,
                   .is_timed = flags & RUN_PROFILED,
                   .all_passed = true};
  int status = load_cases(&run->cases, options, !every_row);
  if (status == EXIT_ALL_WELL)
    status = open_device(run);
  if (status != EXIT_ALL_WELL || !options->json)
    return status;
  /* Now, so that a bad path does not waste a long run. */
  run->json_file = json_to_output ? stdout : fopen(options->json, "w");
  return run->json_file ? status : complain("cannot write %s: %s", options->json, strerror(errno));
}

int run_finish(cli_run *run) {
  if (run->json_file) {
    json_print_line(run->json_file, run->report);
    if (fflush(run->json_file) != 0 || ferror(run->json_file))
      return complain("cannot write %s: %s", run->options->json, strerror(errno));
  }
  return run->all_passed ? EXIT_ALL_WELL : EXIT_CASE_FAILED;
}

void run_close(cli_run *run) {
  if (run->json_file && run->json_file != stdout)
    (void)fclose(run->json_file);
  cJSON_Delete(run->report);
  clops_context_release(run->context);
  case_list_free(&run->cases);
}

/* A context's tuning: loading it, and the functions of <clops/tuning.h>. */
#include "runtime/context/tuning.h"

#include "core/version.h"
#include "runtime/queue/state.h"
#include "runtime/tuning/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct tuning_state {
  text path;
  char notice[2048];
  size_t count; /* Of entries: 0 without CLOPS_CONTEXT_TUNING. */
  tunable_use entries[];
} tuning_state;

/* Only a lack of memory fails: a program must still run when its tuning file has gone bad. */
static clops_status load_file(tuning_state *state, device *target) {
  text skipped = {0};
  clops_status status = tuning_file_load(state->path.data, target, &skipped);
  if (status != CLOPS_OK)
    snprintf(state->notice, sizeof state->notice, "the tuning file %s is not used: %s",
             state->path.data, clops_last_error());
  else if (skipped.length)
    snprintf(state->notice, sizeof state->notice, "the tuning file %s is used in part: %s",
             state->path.data, skipped.data);
  free(skipped.data);
  return status == CLOPS_ERROR_OUT_OF_MEMORY || skipped.failed ? OUT_OF_HOST_MEMORY() : CLOPS_OK;
}

clops_status context_open_tuning(clops_context *context, const clops_context_options *options) {
  device *target = &context->device;
  size_t count = options->flags & CLOPS_CONTEXT_TUNING ? clops_tunable_count() : 0;
  tuning_state *state = context->tuning =
      calloc(1, sizeof *state + (count + 1) * sizeof *state->entries);
  if (!state)
    return OUT_OF_HOST_MEMORY();
  if (!(options->flags & CLOPS_CONTEXT_NO_TUNING_FILE))
    tuning_file_path(options->tuning_dir, &target->info, options->flags & CLOPS_CONTEXT_PORTABLE,
                     &state->path);
  if (state->path.failed)
    return OUT_OF_HOST_MEMORY();
  if (state->path.data)
    TRY(load_file(state, target));
  if (options->tuning)
    TRY(tuning_apply(target, options->tuning));
  state->count = count;
  target->uses = count ? state->entries : NULL;
  for (size_t i = 0; i < count; i++) {
    state->entries[i].choice = tunable_at(i);
    state->entries[i].at_start = tuned_value(target, tunable_at(i));
    atomic_init(&state->entries[i].reads, 0);
  }
  return CLOPS_OK;
}

void context_close_tuning(clops_context *context) {
  if (context->tuning)
    free(context->tuning->path.data);
  free(context->tuning);
}

size_t clops_tunable_count(void) {
  size_t count = 0;
  while (tunable_at(count))
    count++;
  return count;
}

clops_status clops_tunable_describe(const clops_context *context, size_t index,
                                    clops_tunable *info) {
  REQUIRE_POINTER(context);
  const tunable *choice = tunable_at(index);
  REQUIRE(choice, "there is no tunable %zu, but only %zu", index, clops_tunable_count());
  tuning_state *state = context->tuning;
  clops_tunable found = {.name = choice->name,
                         .flags = choice->power_of_two ? CLOPS_TUNABLE_POWER_OF_TWO : 0,
                         .least = choice->least,
                         .most = choice->most,
                         .built_in = built_in_value(&context->device, choice),
                         .value = tuned_value(&context->device, choice),
                         .reads = state->count ? atomic_load(&state->entries[index].reads) : 0};
  return sized_struct_write("clops_tunable", &found, sizeof found, info);
}

clops_status clops_tunable_set(clops_context *context, const char *name, int64_t value) {
  REQUIRE_POINTER(context);
  REQUIRE_POINTER(name);
  REQUIRE(context->tuning->count, "the context was made without CLOPS_CONTEXT_TUNING");
  const tunable *choice = tunable_named(name, strlen(name));
  REQUIRE(choice && !choice->is_switch, "no tunable is called \"%s\"", name);
  if (value != built_in_value(&context->device, choice))
    return tuning_override(&context->device, choice, value);
  tuning_drop_override(&context->device, choice);
  return CLOPS_OK;
}

const char *clops_tuning_path(const clops_context *context) {
  return context ? context->tuning->path.data : NULL;
}

const char *clops_tuning_notice(const clops_context *context) {
  return context && *context->tuning->notice ? context->tuning->notice : NULL;
}

static clops_status save(const clops_context *context, bool is_dry_run) {
  const tuning_state *state = context->tuning;
  const device *target = &context->device;
  REQUIRE(state->count, "the context was made without CLOPS_CONTEXT_TUNING");
  REQUIRE(state->path.data, "the context has no tuning file: either CLOPS_NO_TUNING_FILE or its "
                            "flag is set, or neither CLOPS_TUNING_DIR nor HOME is");
  tuning_change *changes = calloc(state->count, sizeof *changes);
  if (!changes)
    return OUT_OF_HOST_MEMORY();
  size_t count = 0;
  for (size_t i = 0; i < state->count; i++) {
    const tunable *choice = state->entries[i].choice;
    int64_t value = tuned_value(target, choice);
    if (value != state->entries[i].at_start)
      changes[count++] =
          (tuning_change){choice->name, value, value == built_in_value(target, choice)};
  }
  clops_status status =
      tuning_file_update(state->path.data, changes, count, &target->info, is_dry_run);
  if (status != CLOPS_OK)
    error_add_context(state->path.data);
  free(changes);
  return status;
}

clops_status clops_tuning_save(const clops_context *context) {
  REQUIRE_POINTER(context);
  return save(context, false);
}

clops_status clops_tuning_check_save(const clops_context *context) {
  REQUIRE_POINTER(context);
  return save(context, true);
}

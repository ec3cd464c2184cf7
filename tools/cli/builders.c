/* The command and its builders all precompile every case, and so share out its programs. */
#define _DEFAULT_SOURCE /* For MAP_ANONYMOUS. NOLINT(*-reserved-identifier) */
#include "cli/builders.h"

#include "check/workers.h"
#include "cli/progress.h"
#include "cli/ready.h"
#include "os/clock.h"
#include "os/thread.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MOST_BUILDERS = 15,
  STALL_MS = 150,     /* Far longer than a program takes to load. */
  DEVICE_GIB_EACH = 2 /* A context takes some hundreds of MiB of a GPU's memory. */
};
enum { READ_END, WRITE_END };

/* In memory that all the processes share. */
struct builders {
  const case_list *cases;
  uint64_t max_bytes;
  clops_context *context;     /* The command's. */
  atomic_size_t cases_done;   /* By the command. */
  atomic_uint_fast64_t built; /* By the builders. */
  int alarm[2]; /* A pipe. A byte wakes one builder, and its end dismisses the rest. */
  pid_t ids[MOST_BUILDERS];
  size_t count, woken;
  bool are_dismissed;
};

static clops_statistics statistics_of(clops_context *context) {
  clops_statistics counts = {.size = sizeof counts};
  (void)clops_context_statistics(context, &counts);
  return counts;
}

static void dry_run_case(const builders *team, clops_context *context, size_t index,
                         dry_run *function) {
  ready_case ready;
  case_record ignored = {0};
  if (make_ready(&team->cases->cases[index], team->max_bytes, &ready, &ignored)) {
    dry_run_ready_case(context, &ready, function);
    case_arguments_free(&ready.bound);
  }
}

static void be_a_builder(builders *team, const clops_context_options *options, pid_t command) {
  char wake_up = 0;
  clops_context *context = NULL;
  close(team->alarm[WRITE_END]);
  if (read(team->alarm[READ_END], &wake_up, 1) != 1 ||
      clops_context_create(options, &context) != CLOPS_OK)
    return;
  uint64_t counted = 0;
  /* What the command has passed is built, or about to be. */
  for (size_t i = team->cases_done; i < team->cases->count && getppid() == command; i++) {
    dry_run_case(team, context, i, clops_precompile);
    uint64_t built = statistics_of(context).programs_built;
    team->built += built - counted;
    counted = built;
  }
  clops_context_release(context);
}

builders *builders_start(const case_list *cases, uint64_t max_bytes,
                         clops_context_options options) {
  const char *no_cache = getenv("CLOPS_NO_CACHE");
  if (thread_count() < 2 || (no_cache && *no_cache && strcmp(no_cache, "0") != 0))
    return NULL;
  builders *team =
      mmap(NULL, sizeof *team, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (team == MAP_FAILED)
    return NULL;
  if (pipe(team->alarm) != 0) {
    munmap(team, sizeof *team);
    return NULL;
  }
  team->cases = cases;
  team->max_bytes = max_bytes;
  pid_t command = getpid();
  while (team->count < MOST_BUILDERS && team->count + 1 < thread_count() &&
         team->count + 2 < cases->count) {
    pid_t id = fork();
    if (id < 0)
      break;
    if (id == 0) {
      be_a_builder(team, &options, command);
      _exit(0);
    }
    team->ids[team->count++] = id;
  }
  return team;
}

static void wake_builders(builders *team) {
  clops_device_info device = {.size = sizeof device};
  (void)clops_context_device(team->context, &device);
  while (team->woken < team->count && team->woken * DEVICE_GIB_EACH <= device.global_memory >> 30 &&
         write(team->alarm[WRITE_END], "", 1) == 1)
    team->woken++;
}

/* A case that stalls is building, and waiting for its end could take seconds. */
static void *wake_when_needed(void *user) {
  builders *team = user;
  size_t seen = 0;
  for (int stalled_ms = 0; stalled_ms < STALL_MS && !statistics_of(team->context).programs_built;) {
    os_sleep_ms(1);
    size_t done = team->cases_done;
    if (done == team->cases->count)
      return NULL;
    stalled_ms = done == seen ? stalled_ms + 1 : 0;
    seen = done;
  }
  wake_builders(team);
  return NULL;
}

static void dismiss(builders *team) {
  close(team->alarm[WRITE_END]);
  close(team->alarm[READ_END]);
  for (size_t i = 0; i < team->count; i++)
    waitpid(team->ids[i], NULL, 0);
  team->are_dismissed = true;
}

build_totals builders_build(builders *team, clops_context *context) {
  os_thread watcher;
  if (!team)
    return (build_totals){0};
  team->context = context;
  if (!os_thread_start(&watcher, wake_when_needed, team))
    return (build_totals){0};
  progress bar = progress_start(team->cases->count);
  for (size_t i = 0; i < team->cases->count; team->cases_done = ++i) {
    progress_show(&bar, i, "building programs");
    dry_run_case(team, context, i, clops_precompile);
  }
  os_thread_join(watcher);
  dismiss(team);
  /* On one thread, so that a self-test has the device to itself. */
  for (size_t i = 0; i < team->cases->count; i++) {
    progress_show(&bar, i, "loading programs");
    dry_run_case(team, context, i, clops_prepare);
  }
  progress_clear(&bar);
  clops_statistics own = statistics_of(context);
  if (own.programs_built + team->built == 0)
    return (build_totals){0};
  return (build_totals){1 + team->woken, team->built, progress_seconds(&bar) - own.build_seconds};
}

void builders_free(builders *team) {
  if (!team)
    return;
  if (!team->are_dismissed)
    dismiss(team);
  munmap(team, sizeof *team);
}

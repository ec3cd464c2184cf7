/* The command and its builders all precompile every case, and so share out its programs. */
#define _DEFAULT_SOURCE /* For MAP_ANONYMOUS. NOLINT(*-reserved-identifier) */
#include "cli/builders.h"

#include "check/workers.h"
#include "cli/progress.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
  MOST_BUILDERS = 15,
  STALL_MS = 150,     /* Far longer than a program takes to load. */
  DEVICE_GIB_EACH = 2 /* A context takes some hundreds of MiB of a GPU's memory. */
};
enum { READ_END, WRITE_END };

/* In memory that all the processes share. */
typedef struct builders {
  atomic_size_t cases_done;   /* By the command. */
  atomic_uint_fast64_t built; /* By the builders. */
  int alarm[2]; /* A pipe. A byte wakes one builder, and its end dismisses the rest. */
  pid_t ids[MOST_BUILDERS];
  size_t count;
} builders;

static clops_statistics statistics_of(const cli_run *run) {
  clops_statistics counts = {.size = sizeof counts};
  (void)clops_context_statistics(run->context, &counts);
  return counts;
}

static void rehearse(const cli_run *run, size_t index, rehearsal *function) {
  ready_case ready;
  case_record ignored = {0};
  if (make_ready(&run->cases.cases[index], run->options->max_bytes, &ready, &ignored)) {
    rehearse_ready_case(run->context, &ready, function);
    case_arguments_free(&ready.bound);
  }
}

static void be_a_builder(cli_run *run, pid_t command) {
  builders *team = run->builders;
  char wake_up = 0;
  problem why;
  close(team->alarm[WRITE_END]);
  if (read(team->alarm[READ_END], &wake_up, 1) != 1 || !run_renew_context(run, &why))
    return;
  uint64_t counted = 0;
  /* What the command has passed is built, or about to be. */
  for (size_t i = team->cases_done; i < run->cases.count && getppid() == command; i++) {
    rehearse(run, i, clops_precompile);
    uint64_t built = statistics_of(run).programs_built;
    team->built += built - counted;
    counted = built;
  }
  clops_context_release(run->context);
}

void builders_start(cli_run *run) {
  const char *no_cache = getenv("CLOPS_NO_CACHE");
  if (thread_count() < 2 || (no_cache && *no_cache && strcmp(no_cache, "0") != 0))
    return;
  builders *team =
      mmap(NULL, sizeof *team, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (team == MAP_FAILED)
    return;
  if (pipe(team->alarm) != 0) {
    munmap(team, sizeof *team);
    return;
  }
  run->builders = team;
  pid_t command = getpid();
  while (team->count < MOST_BUILDERS && team->count + 1 < thread_count() &&
         team->count + 2 < run->cases.count) {
    pid_t id = fork();
    if (id < 0)
      return;
    if (id == 0) {
      be_a_builder(run, command);
      _exit(0);
    }
    team->ids[team->count++] = id;
  }
}

static void wake_builders(cli_run *run) {
  builders *team = run->builders;
  size_t woken = 0;
  while (woken < team->count && woken * DEVICE_GIB_EACH <= run->device.global_memory >> 30 &&
         write(team->alarm[WRITE_END], "", 1) == 1)
    woken++;
  run->ahead.processes = 1 + woken;
}

/* A case that stalls is building, and waiting for its end could take seconds. */
static void *wake_when_needed(void *user) {
  cli_run *run = user;
  size_t seen = 0;
  for (int stalled_ms = 0; stalled_ms < STALL_MS && !statistics_of(run).programs_built;) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    size_t done = run->builders->cases_done;
    if (done == run->cases.count)
      return NULL;
    stalled_ms = done == seen ? stalled_ms + 1 : 0;
    seen = done;
  }
  wake_builders(run);
  return NULL;
}

void builders_build(cli_run *run) {
  pthread_t watcher;
  if (!run->builders || pthread_create(&watcher, NULL, wake_when_needed, run) != 0)
    return;
  progress bar = progress_start(run->cases.count);
  for (size_t i = 0; i < run->cases.count; run->builders->cases_done = ++i) {
    progress_show(&bar, i, "building programs");
    rehearse(run, i, clops_precompile);
  }
  pthread_join(watcher, NULL);
  builders_stop(run);
  /* On one thread, so that a first-use check has the device to itself. */
  for (size_t i = 0; i < run->cases.count; i++) {
    progress_show(&bar, i, "loading programs");
    rehearse(run, i, clops_prepare);
  }
  progress_clear(&bar);
  clops_statistics own = statistics_of(run);
  if (own.programs_built + run->ahead.built > 0)
    run->ahead.extra_seconds = progress_seconds(&bar) - own.build_seconds;
  else
    run->ahead.processes = 0;
}

void builders_stop(cli_run *run) {
  builders *team = run->builders;
  if (!team)
    return;
  close(team->alarm[WRITE_END]);
  close(team->alarm[READ_END]);
  for (size_t i = 0; i < team->count; i++)
    waitpid(team->ids[i], NULL, 0);
  run->ahead.built = team->built;
  munmap(team, sizeof *team);
  run->builders = NULL;
}

/* The command and its builders take cases from one counter, and prepare each in their own context.
 */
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
  atomic_size_t next_case;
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

static void prepare(const cli_run *run, const test_case *source) {
  ready_case ready;
  case_record ignored = {0};
  if (make_ready(source, run->options->max_bytes, &ready, &ignored)) {
    prepare_ready_case(run->context, &ready);
    case_arguments_free(&ready.bound);
  }
}

/* Neighbours need the same programs, so the order is scattered. False if no case is left. */
static bool prepare_next(const cli_run *run) {
  size_t turn = run->builders->next_case++;
  if (turn < run->cases.count)
    prepare(run, &run->cases.cases[scattered(turn, run->cases.count)]);
  return turn < run->cases.count;
}

/* A builder runs nothing, so it leaves a fast path's first-use check to the command. */
static void skip_proofs(void) {
  const char *given = getenv("CLOPS_TUNING");
  text_buffer settings = {0};
  text_printf(&settings, "%s,skip_proofs=1", given ? given : "");
  setenv("CLOPS_TUNING", settings.data, 1);
  free(settings.data);
}

static void be_a_builder(cli_run *run, pid_t command) {
  builders *team = run->builders;
  char wake_up = 0;
  problem why;
  close(team->alarm[WRITE_END]);
  skip_proofs();
  if (read(team->alarm[READ_END], &wake_up, 1) != 1 || !run_renew_context(run, &why))
    return;
  for (uint64_t counted = 0; getppid() == command && prepare_next(run);) {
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

static size_t cases_taken(const cli_run *run) {
  size_t taken = run->builders->next_case;
  return taken < run->cases.count ? taken : run->cases.count;
}

static void wake_builders(cli_run *run) {
  builders *team = run->builders;
  size_t woken = 0, left = run->cases.count - cases_taken(run);
  while (woken < team->count && woken + 1 < left &&
         woken * DEVICE_GIB_EACH <= run->device.global_memory >> 30 &&
         write(team->alarm[WRITE_END], "", 1) == 1)
    woken++;
  run->ahead.processes = 1 + woken;
}

/* A case that stalls is building. Waiting for its end could take seconds, with a first-use check.
 */
static void *wake_when_needed(void *user) {
  cli_run *run = user;
  size_t seen = 0;
  for (int stalled_ms = 0; stalled_ms < STALL_MS && !statistics_of(run).programs_built;) {
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    size_t taken = cases_taken(run);
    if (taken == run->cases.count)
      return NULL;
    stalled_ms = taken == seen ? stalled_ms + 1 : 0;
    seen = taken;
  }
  wake_builders(run);
  return NULL;
}

/* The check of the matrix units is the longest chain of builds, so it starts first. */
static void prepare_a_product(const cli_run *run) {
  for (size_t i = 0; i < run->cases.count; i++)
    if (strstr(run->cases.cases[i].op, "mm.") || strstr(run->cases.cases[i].op, "convolution")) {
      prepare(run, &run->cases.cases[i]);
      return;
    }
}

void builders_build(cli_run *run) {
  pthread_t watcher;
  if (!run->builders || pthread_create(&watcher, NULL, wake_when_needed, run) != 0)
    return;
  progress bar = progress_start(run->cases.count);
  prepare_a_product(run);
  while (prepare_next(run))
    progress_show(&bar, cases_taken(run), "preparing programs");
  pthread_join(watcher, NULL);
  builders_stop(run);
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

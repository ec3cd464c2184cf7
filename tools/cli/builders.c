/* The command and its builders take cases from one counter, and prepare each in their own context.
 */
#define _DEFAULT_SOURCE /* For MAP_ANONYMOUS. NOLINT(*-reserved-identifier) */
#include "cli/builders.h"

#include "check/workers.h"
#include "cli/progress.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MOST_BUILDERS = 15,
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

/* Neighbours need the same programs, so the order is scattered. False if no case is left. */
static bool prepare_next(const cli_run *run) {
  size_t turn = run->builders->next_case++;
  if (turn >= run->cases.count)
    return false;
  const test_case *source = &run->cases.cases[scattered(turn, run->cases.count)];
  ready_case ready;
  case_record ignored = {0};
  if (make_ready(source, run->options->max_bytes, &ready, &ignored)) {
    prepare_ready_case(run->context, &ready);
    case_arguments_free(&ready.bound);
  }
  return true;
}

static void be_a_builder(cli_run *run, pid_t command) {
  builders *team = run->builders;
  char wake_up = 0;
  problem why;
  close(team->alarm[WRITE_END]);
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

/* Returns how many woke. The command has one case behind it, and takes the next itself. */
static size_t wake_builders(const cli_run *run) {
  builders *team = run->builders;
  size_t woken = 0, left = run->cases.count - team->next_case;
  while (woken < team->count && woken + 1 < left &&
         woken * DEVICE_GIB_EACH <= run->device.global_memory >> 30 &&
         write(team->alarm[WRITE_END], "", 1) == 1)
    woken++;
  return woken;
}

void builders_build(cli_run *run) {
  if (!run->builders)
    return;
  progress bar = progress_start(run->cases.count);
  while (statistics_of(run).programs_built == 0 && prepare_next(run))
    continue;
  if (statistics_of(run).programs_built == 0)
    return;
  run->ahead.processes = 1 + wake_builders(run);
  do {
    size_t taken = run->builders->next_case;
    progress_show(&bar, taken < bar.total ? taken : bar.total, "building programs");
  } while (prepare_next(run));
  builders_stop(run);
  progress_clear(&bar);
  run->ahead.extra_seconds = progress_seconds(&bar) - statistics_of(run).build_seconds;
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

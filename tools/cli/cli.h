/* What the commands of `clops` share: options, the chosen cases, the device and the report. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "check/check.h"

#include <cjson/cJSON.h>
#include <stdio.h>

enum { EXIT_ALL_WELL = 0, EXIT_CASE_FAILED = 1, EXIT_BAD_INPUT = 2 };

typedef struct cli_options {
  const char *command;
  const char **paths; /* None: the typical cases. */
  size_t path_count;
  const char **op_globs; /* None: every operator. */
  size_t op_glob_count;
  const char **model_globs; /* None: every model. */
  size_t model_glob_count;
  const char *device;
  const char *json;   /* A path, "-" for standard output, or NULL. */
  uint64_t max_bytes; /* 0: true sizes. */
  uint64_t sample;    /* At most this many cases per operator. 0: all. */
  uint64_t shard;     /* From 1 to shard_count. */
  uint64_t shard_count;
  uint64_t budget; /* Of tune, in seconds. */
  bool check;      /* Of bench: a case is timed only if its results are right. */
  bool verbose;    /* A line for every case, not only for those that went wrong. */
} cli_options;

typedef enum record_status {
  RECORD_PASS,
  RECORD_FAIL,
  RECORD_UNSUPPORTED,
  RECORD_ERROR,
  RECORD_STATUS_COUNT
} record_status;

/* What became of one case. Starts zeroed. */
typedef struct case_record {
  record_status status;
  problem why;     /* Unless it passed. */
  double us;       /* Of bench: the median time, or 0 if the case launches no kernel. */
  double bytes;    /* Of bench: what the call must move, */
  double flops;    /* what it must compute, if that counts, */
  double of_limit; /* and the share of the device's measured limit that it reached, from 0 to 1. */
  bool shrunk;
  cJSON *fields; /* The case's JSON object, to which a command may add. */
} case_record;

/* One run of replay, bench or eval. */
typedef struct cli_run {
  const cli_options *options;
  case_list cases; /* Those that the options choose. */
  clops_context *context;
  clops_device_info device;
  cJSON *report;      /* The JSON document, to which a command may add. */
  cJSON *device_json; /* Its "device". */
  FILE *notes;        /* Where text for people goes: standard error if the output is JSON. */
  FILE *json_file;
  struct builders *builders;
  struct {
    size_t processes;     /* That were set to build programs, this one included. */
    uint64_t built;       /* By the others. */
    double extra_seconds; /* What it took beyond this one's own builds. */
  } ahead;
  bool is_timed, is_tuned;
  bool all_passed; /* So far. */
} cli_run;

enum {
  RUN_PROFILED = 1,   /* The context allows profiling, and the report has times. */
  RUN_EVERY_ROW = 2,  /* Repeated cases stay, and standard output is left to the command. */
  RUN_TUNED = 4,      /* The context's tunables may be set. */
  RUN_BUILT_AHEAD = 8 /* Missing programs are built first, in several processes. */
};

/*
 * Reads and chooses the cases, makes the context and names the device. Returns an exit status,
 * having explained any other than EXIT_ALL_WELL.
 */
int run_open(cli_run *run, const cli_options *options, unsigned flags);

/* Gives the run a context, in place of the one that it may have. */
bool run_renew_context(cli_run *run, problem *why);

/* A case whose operator exists, with its arguments bound and, if the options ask, shrunk. */
typedef struct ready_case {
  const test_case *source;
  const clops_operator *op;
  case_arguments bound;
  bool shrunk;
} ready_case;

/* On failure, says why in `record`. On success the caller frees `ready->bound`. */
bool make_ready(const test_case *source, uint64_t max_bytes, ready_case *ready,
                case_record *record);

/* clops_prepare or clops_precompile. */
typedef clops_status rehearsal(clops_context *context, const clops_operator *op,
                               const clops_value *arguments, size_t count,
                               const clops_results *results);

/* Builds its programs. What fails here fails again when the case runs. */
void rehearse_ready_case(clops_context *context, const ready_case *ready, rehearsal *function);

typedef void case_runner(cli_run *run, const ready_case *ready, case_record *record, void *user);

/*
 * Gives each case to `runner`, under a progress bar on a terminal; prints what went wrong and a
 * summary per operator; writes the JSON file. Returns the exit status. Unless the run is timed,
 * cases run on all cores at once.
 */
int run_cases(cli_run *run, case_runner *runner, void *user);

/* Its two halves, for a command with output of its own. run_finish returns the exit status. */
case_record run_case(cli_run *run, const test_case *source, case_runner *runner, void *user);
int run_finish(cli_run *run);

/* Also after a failed run_open. */
void run_close(cli_run *run);

/* Records the library's last error, as `unsupported` or `error` by its status. */
void record_failure(case_record *record, clops_status status);

void record_outcome(case_record *record, const check_outcome *outcome);

/* As `clops replay` checks a case. */
check_outcome check_ready_case(harness *tools, const ready_case *ready);

/* Prints "clops: " and a line on standard error. Returns EXIT_BAD_INPUT. */
int complain(const char *format, ...) FORMATS_LIKE_PRINTF(1);

/* The commands. Each returns the exit status. */
int command_devices(bool as_json);
int command_ops(bool as_markdown);
int command_replay(const cli_options *options);
int command_bench(const cli_options *options);
int command_eval(const cli_options *options);
int command_tune(const cli_options *options);

#endif

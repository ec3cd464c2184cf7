/* clops_llm: the command line. */
#include "llm.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: clops_llm FOLDER --ids ID,ID,... [OPTION...]\n"
    "Continues a prompt with the Llama-style model in FOLDER, and prints the new ids.\n"
    "  --tokens N        how many ids to make (default: 40)\n"
    "  --stop ID         stop early after this id\n"
    "  --dtype NAME      f32, bf16 or f16 (default: that of the weights)\n"
    "  --int8, --int4    quantise the matrices as they are loaded\n"
    "  --group N         for int4: 32, 64, 128 or 256 weights share a scale (default: 128)\n"
    "  --perplexity      print the perplexity of the ids, in place of new ones\n"
    "  --temperature T   sample, in place of taking the likeliest id\n"
    "  --top-k K         sample from the K likeliest (default: 50)\n"
    "  --seed N          for sampling (default: 0)\n"
    "  --random          draw the weights, so that FOLDER needs only config.json\n"
    "  --eager           call the operators for each token, in place of replaying a graph\n"
    "  --runs N          repeat the work, to time it with all kernels ready";

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("clops_llm: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _Exit(EXIT_FAILURE); /* The driver's threads may still be at work. */
}

static int64_t whole_number(const char *option, const char *text, int64_t least) {
  char *end = NULL;
  errno = 0;
  int64_t number = strtoll(text, &end, 10);
  if (end == text || *end || errno || number < least)
    fail("--%s needs a whole number from %" PRId64 " on, not \"%s\"", option, least, text);
  return number;
}

static double temperature_of(const char *text) {
  char *end = NULL;
  double number = strtod(text, &end);
  if (end == text || *end || !isfinite(number) || number < 0)
    fail("--temperature needs a number from 0 on, not \"%s\"", text);
  return number;
}

static clops_dtype dtype_of(const char *name) {
  clops_dtype dtype = CLOPS_NO_DTYPE;
  clops_dtype_find(name, &dtype);
  if (dtype != CLOPS_F32 && dtype != CLOPS_BF16 && dtype != CLOPS_F16)
    fail("--dtype needs f32, bf16 or f16, not \"%s\"", name);
  return dtype;
}

static int64_t group_of(const char *text) {
  int64_t size = whole_number("group", text, 1);
  if (size != 32 && size != 64 && size != 128 && size != 256)
    fail("--group needs 32, 64, 128 or 256, not \"%s\"", text);
  return size;
}

static void add_ids(request *asked, char *list) {
  const char *separators = ", \t\r\n[]";
  asked->ids = realloc(asked->ids, ((size_t)asked->id_count + strlen(list) + 1) * sizeof(int64_t));
  if (!asked->ids)
    fail("out of memory");
  for (char *id = strtok(list, separators); id; id = strtok(NULL, separators))
    asked->ids[asked->id_count++] = whole_number("ids", id, 0);
}

typedef struct command {
  const char *folder;
  precision kept;
  bool is_random, wants_perplexity;
  request asked;
} command;

static command parse(int argc, char **argv) {
  static const struct option options[] = {{"ids", 1, NULL, 'i'},   {"tokens", 1, NULL, 'n'},
                                          {"stop", 1, NULL, 'x'},  {"dtype", 1, NULL, 'd'},
                                          {"top-k", 1, NULL, 'k'}, {"temperature", 1, NULL, 't'},
                                          {"seed", 1, NULL, 's'},  {"random", 0, NULL, 'r'},
                                          {"eager", 0, NULL, 'e'}, {"runs", 1, NULL, 'u'},
                                          {"int8", 0, NULL, '8'},  {"int4", 0, NULL, '4'},
                                          {"group", 1, NULL, 'g'}, {"perplexity", 0, NULL, 'p'},
                                          {"help", 0, NULL, 'h'},  {0}};
  command given = {.kept.group = 128, .asked = {.tokens = 40, .stop = -1, .top_k = 50, .runs = 1}};
  for (int letter; (letter = getopt_long(argc, argv, "h", options, NULL)) != -1;)
    switch (letter) {
    case 'i': add_ids(&given.asked, optarg); break;
    case 'n': given.asked.tokens = whole_number("tokens", optarg, 1); break;
    case 'x': given.asked.stop = whole_number("stop", optarg, 0); break;
    case 'd': given.kept.dtype = dtype_of(optarg); break;
    case '8': given.kept.bits = 8; break;
    case '4': given.kept.bits = 4; break;
    case 'g': given.kept.group = group_of(optarg); break;
    case 'p': given.wants_perplexity = true; break;
    case 't': given.asked.temperature = temperature_of(optarg); break;
    case 'k': given.asked.top_k = whole_number("top-k", optarg, 1); break;
    case 's': given.asked.seed = whole_number("seed", optarg, 0); break;
    case 'r': given.is_random = true; break;
    case 'e': given.asked.is_eager = true; break;
    case 'u': given.asked.runs = whole_number("runs", optarg, 1); break;
    case 'h': puts(usage); exit(EXIT_SUCCESS);
    default: fail("see --help");
    }
  if (optind != argc - 1 || given.asked.id_count == 0)
    fail("it needs one folder and some ids\n%s", usage);
  if (given.wants_perplexity && given.asked.id_count < 2)
    fail("--perplexity needs at least two ids");
  if (given.wants_perplexity)
    given.asked.tokens = 0;
  given.folder = argv[optind];
  return given;
}

static void check_request(const request *asked, const config *sizes) {
  for (int64_t i = 0; i < asked->id_count; i++)
    if (asked->ids[i] >= sizes->vocabulary)
      fail("the id %" PRId64 " is outside the vocabulary of %" PRId64, asked->ids[i],
           sizes->vocabulary);
  if (asked->tokens > sizes->most_tokens - asked->id_count)
    fail("the prompt and the new tokens may be at most %" PRId64 " with this model",
         sizes->most_tokens);
}

int main(int argc, char **argv) {
  command given = parse(argc, argv);
  model llm = {.config = read_config(given.folder)};
  check_request(&given.asked, &llm.config);
  clops_device_info device = {.size = sizeof device};
  if (clops_context_create(NULL, &llm.context) || clops_context_device(llm.context, &device))
    fail("%s", clops_last_error());
  fprintf(stderr, "device: %s\n", device.name);

  clops_scope_begin();
  load_model(&llm, given.is_random ? NULL : given.folder, given.kept,
             given.asked.id_count + given.asked.tokens);
  (given.wants_perplexity ? print_perplexity : generate)(&llm, &given.asked);
  if (clops_scope_end() != CLOPS_OK)
    fail("%s", clops_last_error());
  if (ferror(stdout))
    fail("cannot write the ids");
  clops_context_release(llm.context);
  free(llm.layers);
  free(given.asked.ids);
  return EXIT_SUCCESS;
}

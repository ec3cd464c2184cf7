/*
 * The kernels that a context has built. A warm call finds its kernel by the addresses of its
 * definitions' strings, and formats no text. Only a miss compares the text itself.
 */
#include "runtime/compile/programs.h"

#include "core/hash.h"
#include "core/text.h"
#include "runtime/compile/build.h"

#include <stdlib.h>

struct program {
  struct program *next;
  const char *name;
  char *preamble;
  bool building, passed_over; /* The latter by precompiling. */
  built_kernel built;         /* Its kernel is NULL until a build succeeds. */
};

/* One way to spell a program. */
struct variant {
  struct variant *next;
  const char *name;
  built_kernel *kernel;
  size_t bytes;
  definition definitions[];
};

static size_t definition_bytes(const launch *request) {
  return (size_t)request->definition_count * sizeof(definition);
}

static struct variant **bucket_of(clops_context *context, const launch *request) {
  uint64_t hash = (uintptr_t)request->name;
  for (int i = 0; i < request->definition_count; i++) {
    const definition *each = &request->definitions[i];
    hash = hash_word(hash, (uintptr_t)each->text + (uint64_t)each->number);
  }
  return &context->variants[hash % VARIANT_BUCKETS];
}

/* The caller frees it. */
static char *preamble_of(const launch *request) {
  text preamble = {0};
  for (int i = 0; i < request->definition_count; i++) {
    const definition *each = &request->definitions[i];
    if (each->text)
      text_add(&preamble, "#define %s %s\n", each->name, each->text);
    else
      text_add(&preamble, "#define %s %" PRId64 "\n", each->name, each->number);
  }
  if (!preamble.failed)
    return preamble.data;
  free(preamble.data);
  return NULL;
}

/* Finds or adds the request's program, built or not. NULL without memory. */
static struct program *program_of(clops_context *context, const launch *request) {
  char *preamble = preamble_of(request);
  if (!preamble)
    return NULL;
  struct program *program = context->programs;
  while (program &&
         (strcmp(program->name, request->name) != 0 || strcmp(program->preamble, preamble) != 0))
    program = program->next;
  if (!program) {
    program = malloc(sizeof *program);
    if (program) {
      *program =
          (struct program){.next = context->programs, .name = request->name, .preamble = preamble};
      return context->programs = program;
    }
  }
  free(preamble);
  return program;
}

static clops_status build_once(clops_context *context, struct program *program, bool for_cache) {
  while (program->building)
    pthread_cond_wait(&context->program_settled, &context->lock);
  if (program->built.kernel || (for_cache && program->passed_over))
    return CLOPS_OK;
  program->building = true;
  pthread_mutex_unlock(&context->lock);
  cl_kernel kernel = NULL;
  attempt build = {0};
  do
    build.status = build_kernel(context, program->name, program->preamble, for_cache, &kernel);
  while (context_retries(context, &build));
  pthread_mutex_lock(&context->lock);
  program->built.kernel = build.status == CLOPS_OK ? kernel : NULL;
  program->passed_over = build.status == CLOPS_OK && !kernel;
  program->building = false;
  pthread_cond_broadcast(&context->program_settled);
  return build.status;
}

clops_status programs_get(clops_context *context, const launch *request, built_kernel **kernel) {
  struct variant **bucket = bucket_of(context, request);
  size_t bytes = definition_bytes(request);
  for (const struct variant *known = *bucket; known; known = known->next)
    if (known->name == request->name && known->bytes == bytes &&
        memcmp(known->definitions, request->definitions, bytes) == 0) {
      *kernel = known->kernel;
      return CLOPS_OK;
    }

  struct program *program = program_of(context, request);
  if (!program)
    return OUT_OF_HOST_MEMORY();
  TRY(build_once(context, program, request->call->mode == CALL_PRECOMPILE));
  if (program->passed_over)
    return CLOPS_OK;
  struct variant *variant = malloc(sizeof *variant + bytes);
  if (!variant)
    return OUT_OF_HOST_MEMORY();
  *variant = (struct variant){*bucket, request->name, &program->built, bytes};
  memcpy(variant->definitions, request->definitions, bytes);
  *bucket = variant;
  *kernel = &program->built;
  return CLOPS_OK;
}

void programs_free(clops_context *context) {
  for (int i = 0; i < VARIANT_BUCKETS; i++)
    while (context->variants[i]) {
      struct variant *variant = context->variants[i];
      context->variants[i] = variant->next;
      free(variant);
    }
  while (context->programs) {
    struct program *program = context->programs;
    context->programs = program->next;
    if (program->built.kernel)
      clReleaseKernel(program->built.kernel);
    free(program->preamble);
    free(program);
  }
}
